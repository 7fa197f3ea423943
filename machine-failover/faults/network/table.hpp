// One fault's own nftables table. Its hooks choose packets, spare the lifelines and pass the rest to the
// action, but only while the set `lease` has its elements, which the kernel removes when they time out.
// A Table is only a name: each call acts in the calling thread's network namespace. Thread-safe.
#pragma once

#include <machine-failover/faults/network/traffic.hpp>

namespace failover::network {

// The hook's priority, which fixes the order in which overlapping faults act.
enum class Hook {
    cut = -160,  // before NAT changes a port
    hold = 400,
    copy = 410,  // last, and after the host's firewall, because a copy comes back by loopback and skips both
};

// Of the xtables target NFQUEUE.
constexpr std::uint32_t queue_target_revision = 3;

// How much longer than the agent's lease the kernel's lasts, so that a living agent ends the fault first.
constexpr Duration kernel_lease_margin = 1s;

enum class Verdict { pass, drop, reject };

struct TableAction {
    Verdict verdict = Verdict::pass;
    double percent = 100;  // of the chosen packets, at random
};

class Table {
public:
    static Table with_fresh_name();
    // Those that exist, whichever agent made them.
    static std::vector<Table> all();
    // Throws InputError unless with_fresh_name() could have made `name`.
    explicit Table(std::string name);

    const std::string& name() const { return name_; }
    // What a probe must carry to be treated as traffic in that direction.
    std::uint32_t probe_tag(Direction direction) const;

    // Each of these is one transaction, and throws std::runtime_error if the kernel refuses it.
    void create(const Traffic& traffic, Hook stage, const TableAction& action, Duration lease) const;
    void extend_lease(Duration lease) const;
    void add_action(const TableAction& action) const;
    void clear_action() const;
    // Sends the packets that the action passes to that queue. While nobody reads it, they go on unharmed.
    void add_queue(std::uint16_t number) const;
    void remove() const;

    // False after `nft flush table`, and if the table does not exist.
    bool has_rules() const;
    // False once the kernel has ended the fault, and if the table does not exist.
    bool has_lease() const;
    // How many packets have met the action, probes aside. Nothing if the table does not exist.
    std::optional<std::uint64_t> packets_affected() const { return read_counter("affected"); }
    // How many packets of the system's own work were subject to the action, whether or not chance spared
    // them. Nothing if the table does not exist, or an agent that did not count them made it.
    std::optional<std::uint64_t> contact() const { return read_counter("contact"); }

private:
    std::optional<std::uint64_t> read_counter(const char* counter) const;
    std::string action_rules(const TableAction& action) const;

    std::string name_;
};

}  // namespace failover::network
