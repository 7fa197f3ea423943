#include <fmt/core.h>

#include <failover/campaign/lasting_damage.hpp>

namespace failover {

void LastingDamage::add(const TaskResult& task, bool failed) {
    const std::scoped_lock lock(mutex_);
    for (const ActionResult& action : task.actions) {
        if (!failed && action.struck() && action.footprint.kills) {
            std::erase_if(suspects_, [&](const Suspect& suspect) {
                return suspect.until_restart &&
                       std::ranges::all_of(suspect.reach.nodes, [&](const std::string& node) {
                           return action.footprint.out_of_action.touches(suspect.reach.service, node);
                       });
            });
        }
    }
    for (const ActionResult& action : task.actions) {
        // A write that failed half-way may have torn a file.
        const bool may_tear = action.footprint.may_end_service && !action.footprint.processes.nodes.empty();
        if (!action.struck() || (!action.leaves_damage && !may_tear && !action.footprint.kills)) {
            continue;
        }
        const Suspect latest{task.timeline.task,       action.plan,
                             action.footprint.touched, action.period->description,
                             !action.leaves_damage,    !action.leaves_damage && !may_tear};
        // A replay repeats the same damage to the same nodes, so it need not go back to the first time.
        std::erase_if(suspects_, [&](const Suspect& suspect) {
            return suspect.plan.type == latest.plan.type && suspect.plan.params == latest.plan.params &&
                   suspect.reach.service == latest.reach.service && suspect.reach.nodes == latest.reach.nodes;
        });
        suspects_.push_back(latest);
    }
}

event::EarlierDamage LastingDamage::explain(Finding& failure, std::int64_t failed,
                                            const std::vector<Reach>& dead) const {
    constexpr std::size_t most_named = 3;
    const std::scoped_lock lock(mutex_);
    Strings named;
    std::int64_t first = failed;
    for (const Suspect& suspect : suspects_) {
        const auto is_its_service = [&](const Reach& service) { return suspect.reach.meets(service); };
        if (suspect.task < failed && (!suspect.if_dead || std::ranges::any_of(dead, is_its_service))) {
            first = std::min(first, suspect.task);
            named.push_back(fmt::format("{} in task {}", suspect.description, suspect.task));
        }
    }
    if (named.empty() || failure.verdict != Verdict::fail) {
        return {};
    }
    if (!failure.witness.is_object()) {
        failure.witness = Json::object();
    }
    for (const std::string& fault : named) {
        failure.witness["lines"].push_back(fmt::format("{} may have left damage behind", fault));
    }
    if (const std::size_t count = named.size(); count > most_named) {
        named.resize(most_named - 1);
        named.push_back(fmt::format("{} more", count - named.size()));
    }
    return {first, join(named, " or ")};
}

}  // namespace failover
