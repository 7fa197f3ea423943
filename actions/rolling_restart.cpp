#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>

namespace failover {
namespace {

class RollingRestart final : public Action {
public:
    explicit RollingRestart(ActionCall call) : call_(std::move(call)) {}

    std::string doing(const std::string& whom) const override {
        return fmt::format("restarting {} in turn on {}", call_.service, whom);
    }

    Proof inject(const std::stop_token& stop) override {
        const FaultType& restart = fault_type("RestartProcess");
        Proof all{.proven = true};
        for (const std::string& node : call_.nodes) {
            if (latest_ && !call_.await_health(stop)) {
                all.evidence["reason"] =
                    fmt::format("the cluster was not healthy again before {}'s turn", node);
                return {false, all.evidence};
            }
            if (const std::string obstacle = call_.await_turn_of(node); !obstacle.empty()) {
                all.evidence["reason"] = fmt::format("{}'s turn never came: {}", node, obstacle);
                return {false, all.evidence};
            }
            const Proof one =
                latest_.emplace(call_, restart.name).apply({{node, parameters_for(restart, call_)}}, stop);
            const auto earlier = all.evidence.value<std::int64_t>("contact", 0);
            all.evidence.merge_patch(one.evidence);
            if (one.evidence.contains("contact")) {
                all.evidence["contact"] = earlier + one.evidence["contact"].get<std::int64_t>();
            }
            // Earlier nodes were restarted, so the roll as a whole was not refused.
            if (node != call_.nodes.front()) {
                all.evidence.erase("refused");
            }
            if (!one.proven) {
                return {false, all.evidence};
            }
        }
        return all;
    }

    // Only the latest restart can have been cut short.
    Proof heal() override {
        Proof healed = latest_ ? latest_->heal() : Proof{.proven = true};
        // That restart's own count must not replace the whole roll's.
        healed.evidence.erase("contact");
        return healed;
    }

private:
    ActionCall call_;
    std::optional<LeasedFaults> latest_;
};

}  // namespace

ActionType rolling_restart_action() {
    ActionType type = agent_action(fault_type("RestartProcess"));
    type.name = "RollingRestart";
    type.help = "Restarts a service on one node after another, and waits for health in between.";
    type.one_node_at_a_time = true;
    type.default_target = "all";
    type.make = [](const ActionCall& call) { return std::make_unique<RollingRestart>(call); };
    return type;
}

}  // namespace failover
