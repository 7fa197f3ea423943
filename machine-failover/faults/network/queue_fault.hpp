// A fault whose table hands packets to a helper process. If the helper dies, traffic flows unharmed.
#pragma once

#include <machine-failover/faults/network/queue.hpp>
#include <machine-failover/faults/network/table_fault.hpp>

namespace failover::network {

// How much later than it is due a probe may arrive on a busy machine.
constexpr Duration probe_slack = 1s;

class QueueFault : public TableFault {
public:
    explicit QueueFault(Hook stage) : stage_(stage) {}

    std::string obstacle(const Host& host, const HostService* service) const final;

protected:
    // Reads `peers`, `ports` and `direction`. A fault that copies packets has no direction but inbound.
    Traffic traffic(const Injection& injection) const final;
    void install(Injection& injection, const Table& table, const Traffic& traffic) const final;
    Json help(const Injection& injection, Helper& helper) const final;

    // The share of the packets that go to the helper.
    virtual double percent(const Settings& params) const { return params.number("percent"); }
    // Made and used in the helper, in the fault's network namespace.
    virtual Treatment treatment(const Settings& params) const = 0;

private:
    Hook stage_;
};

// Seeded afresh: packets come in no repeatable order, so a fixed seed would repeat nothing.
Random packet_random();

}  // namespace failover::network
