#include <fmt/core.h>

#include <failover/campaign/exit_watch.hpp>
#include <failover/core/cluster.hpp>
#include <failover/core/unobservable.hpp>

namespace failover {

void ExitWatch::task_ended(const TaskResult& task) {
    quiet_since_ = task.timeline.recovered ? std::optional(Clock::now()) : std::nullopt;
    restarted_by_task_.clear();
    may_end_services_ = false;
    for (const ActionResult& action : task.actions) {
        if (action.footprint.kills) {
            restarted_by_task_.push_back(action.footprint.out_of_action);
        }
        may_end_services_ = may_end_services_ || action.footprint.may_end_service;
    }
}

std::optional<Finding> ExitWatch::check() {
    // An uptime is counted in clock ticks, and takes a moment to arrive.
    constexpr Duration imprecision = 100ms;
    const Duration quiet =
        quiet_since_ ? since(*std::exchange(quiet_since_, std::nullopt)) - imprecision : 0ms;
    std::vector<Reach> suspect = std::exchange(exited_before_, {});
    suspect.insert(suspect.end(), restarted_by_task_.begin(), restarted_by_task_.end());
    UnreadyServices younger;
    try {
        younger = quiet > 0ms ? context_.cluster->unready_services(quiet) : younger;
    } catch (const Unobservable& error) {
        return Finding{Verdict::inconclusive, "agent-trouble", split(error.what(), '\n').at(0)};
    }
    std::optional<Finding> failure;
    for (const UnreadyService& service : younger) {
        if (!service.too_young) {
            continue;
        }
        const std::string message = fmt::format(
            "{} on {} exited with no fault in force, and was started again", service.service, service.node);
        const auto is_this = [&](const Reach& reach) { return reach.touches(service.service, service.node); };
        // A process that lived through a fault may exit of it late. One that the task started never saw any.
        if (!may_end_services_ && std::ranges::any_of(suspect, is_this)) {
            failure = {Verdict::fail, "never-recovered", message};
        } else {
            context_.events.note(message);
        }
        exited_before_.push_back({service.service, {service.node}});
    }
    return failure;
}

}  // namespace failover
