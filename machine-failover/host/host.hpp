// The node that an agent looks after: its configuration, services and ledger. The agent, its watchdog,
// helpers and `heal` each build one from the same file and share state only through state.dir. Thread-safe.
#pragma once

#include <failover/base/config.hpp>
#include <machine-failover/host/ledger.hpp>
#include <machine-failover/host/lock.hpp>
#include <machine-failover/host/service.hpp>

namespace failover {

class Fault;
struct Family;
using Families = std::vector<Family>;

struct ListenAddress {
    std::string host;
    int port = 0;
};

// What no network fault may cut.
struct Lifelines {
    std::vector<int> ports;  // TCP, at either end: the agent's own and protect.ports
    Strings peers;           // protect.peers: IPv4 and IPv6 addresses
};

class Host {
public:
    // Throws InputError. `families` must outlive this object.
    Host(const fs::path& config_file, const Families& families);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host();

    const Config& config() const { return config_; }
    const Settings& settings() const { return settings_; }
    // Its file lists <node> elements. The <service> elements are then theirs, and it has none of its own.
    bool is_gateway() const { return find_named(config_.elements(), "node") != nullptr; }
    const ListenAddress& listen_address() const { return listen_; }
    const Lifelines& lifelines() const { return lifelines_; }
    // Absolute, and private to the agent's user.
    const fs::path& state_dir() const { return state_dir_; }

    std::vector<const HostService*> services() const;
    // Throws InputError, with the nearest known name.
    const HostService& service(std::string_view name) const;

    const Families& families() const { return families_; }
    // Both throw InputError for an unknown type.
    const Family& family_of(const std::string& type) const;
    const Fault& fault(const std::string& type) const;

    Ledger& ledger() const { return *ledger_; }
    // Excludes every other thread and process of this node that asks for the same name. Not recursive.
    NamedLock lock(std::string_view name, Duration timeout = 60s) const;

private:
    const Families& families_;
    Config config_;
    Settings settings_;
    ListenAddress listen_;
    Lifelines lifelines_;
    fs::path state_dir_;
    std::vector<std::unique_ptr<HostService>> services_;
    std::unique_ptr<Ledger> ledger_;
};

}  // namespace failover
