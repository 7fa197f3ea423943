// Testbed nodes dressed as real hosts: each runs an etcd member that no agent started, and can be given an
// SSH server. An object belongs to one thread.
#pragma once

#include <list>

#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {

std::string property(const std::string& name, const std::string& value);

class Fleet {
public:
    // Not the usual one, so that only the gateway can have told a host to protect it.
    static constexpr int ssh_port = 2222;

    explicit Fleet(int nodes);

    TestNode& operator[](std::size_t index) { return bed_[index]; }
    std::size_t size() const { return bed_.size(); }
    // Holds the nodes' directories and the controller's files.
    const fs::path& dir() const { return dir_; }
    // Runs `script` there, and throws unless it succeeds.
    void shell(const std::string& script) const;

    // Runs `command` until the end, with its output in NAME.log.
    Subprocess& launch(const std::string& name, Command command);
    // Runs `script` on a node that has its own /run, /var/lib (DIR/NODE/lib) and /usr/local/bin
    // (DIR/NODE/bin), with machine-failover installed there.
    Subprocess& launch_on_host(std::size_t index, const std::string& name, const std::string& script);

    void start_etcd();
    // The <service> that tells a gateway about it, or with `node`, that node's agent.
    std::string etcd_service(const std::string& node = "${node.name}") const;
    bool etcd_is_paused(std::size_t index);

    // Needs real root. The key `key` logs in as `admin` (uid 0), as `deploy`, who may run the relay by sudo,
    // and as `sre`, who may run anything; `known_hosts` lists each node's ed25519 key. `options` are lines
    // for sshd_config.
    void start_sshd(const std::string& options = {});
    std::string ssh_properties() const;
    // A <node> for each, with the attribute that `road` gives.
    std::string nodes(const std::function<std::string(const TestNode&)>& road);
    std::string ssh_nodes(const std::string& user = "admin");

    // Writes gateway.xml, where `elements` can replace any property, and waits until the gateway listens.
    Subprocess& start_gateway(const std::string& elements);
    // For `node` through that gateway, unless it was moved from plain HTTP on loopback.
    AgentEndpoint through_gateway(const std::string& node) const;

    // Whether any agent or relay has begun to apply a fault.
    bool was_faulted() const;

private:
    Testbed bed_;
    fs::path dir_;
    std::list<Subprocess> processes_;
};

}  // namespace failover
