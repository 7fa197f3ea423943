// Wait: the action that does nothing.
#include <failover/actions/actions.hpp>

namespace failover {
namespace {

class Wait final : public Action {
public:
    std::string doing(const std::string& /*whom*/) const override { return "waiting with no fault"; }
    Proof inject(const std::stop_token& /*stop*/) override { return {.proven = true}; }
    Proof heal() override { return {.proven = true}; }
};

}  // namespace

ActionType wait_action() {
    return {.name = "Wait",
            .help =
                "Injects nothing. A task of it judges the workload with no fault, and `same:` finds its node "
                "again.",
            .kind = ActionClass::operation,
            .needs_service = false,
            .make = [](const ActionCall& /*call*/) { return std::make_unique<Wait>(); },
            .cancellable = true,
            .only_observes = true};
}

}  // namespace failover
