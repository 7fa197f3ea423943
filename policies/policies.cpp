#include <failover/policies/policies.hpp>

namespace failover {

void register_policies(Registry& registry) {
    registry.policies.add(random_policy());
    registry.policies.add(one_by_one_policy());
    registry.policies.add(replay_policy());
}

Task draw(Task offered, Random& random) {
    for (PlannedAction& action : offered.actions) {
        action.at += Duration(random.below(action.jitter.value_or(0ms).count() + 1));
        action.jitter = 0ms;
        action.seed = static_cast<std::uint32_t>(random.next());
    }
    return offered;
}

}  // namespace failover
