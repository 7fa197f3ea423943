#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/table_fault.hpp>

namespace failover::network {
namespace {

class NetworkFlap final : public TableFault {
    Traffic traffic(const Injection& injection) const override { return read_traffic(injection); }

    void install(Injection& injection, const Table& table, const Traffic& traffic) const override {
        within_network(injection, [&] {
            table.create(traffic, Hook::cut, {Verdict::drop}, injection.entry().lease_left);
        });
        injection.start_helper();
    }

    Json help(const Injection& injection, Helper& helper) const override {
        const Table table = table_of(injection);
        const Duration down = injection.params().duration("down");
        const Duration up = injection.params().duration("up");
        helper.ready(Json::object());
        int cuts = 1;
        for (Instant start = Clock::now(); sleep_until(start + down, helper.stop); start += down + up) {
            table.clear_action();
            if (sleep_until(start + down + up, helper.stop)) {
                table.add_action({Verdict::drop});
                ++cuts;
            }
        }
        return {{"cuts", cuts}};
    }

    // A short first phase may be over already, and then the next is awaited.
    Proof observe(const Settings& params, const ProbePath& path) const override {
        Proof proof;
        const auto cut = [&] {
            proof = observe_cut(path);
            return proof.proven;
        };
        wait_for(cut, std::min<Duration>(params.duration("up") + 1s, 5s), {}, 2ms);
        return proof;
    }
};

}  // namespace

FaultPointer make_flap() {
    return std::make_shared<NetworkFlap>();
}

}  // namespace failover::network
