#include <failover/policies/policies.hpp>

namespace failover {

void register_policies(Registry& registry) {
    registry.policies.add(random_policy());
    registry.policies.add(one_by_one_policy());
    registry.policies.add(replay_policy());
    registry.policies.add(explore_policy());
}

Setting task_size_setting() {
    return {"task.actions",
            SettingType::integer,
            "1",
            "How many single actions a random task runs side by side, or an exploring one (by default 3) in "
            "a chain. A <task> always runs alone.",
            {},
            1,
            200};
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
