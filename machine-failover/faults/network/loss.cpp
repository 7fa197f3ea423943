#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/table_fault.hpp>

namespace failover::network {
namespace {

class NetworkLoss final : public TableFault {
    Traffic traffic(const Injection& injection) const override {
        Traffic chosen = read_traffic(injection);
        chosen.directions = directions_named(injection.params().text("direction"));
        return chosen;
    }

    void install(Injection& injection, const Table& table, const Traffic& traffic) const override {
        const TableAction action{Verdict::drop, injection.params().number("percent")};
        within_network(injection,
                       [&] { table.create(traffic, Hook::cut, action, injection.entry().lease_left); });
    }

    Proof observe(const Settings& params, const ProbePath& path) const override {
        return observe_share(path, params.number("percent"), {}, "lost", &ProbeResult::missing);
    }
};

}  // namespace

FaultPointer make_loss() {
    return std::make_shared<NetworkLoss>();
}

}  // namespace failover::network
