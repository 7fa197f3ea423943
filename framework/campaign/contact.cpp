#include <fmt/core.h>

#include <failover/campaign/contact.hpp>

namespace failover {
namespace {

// A fault that had the system to itself for this long should have met some work.
constexpr Duration time_enough_for_contact = 1s;
// How long a service that was ended is given to return to work, where no checker tells when it does.
constexpr Duration assumed_time_to_start = 3s;
constexpr Duration observers_lag = 200ms;
constexpr Duration time_until_work_arrives = 300ms;

bool overlap(const Period& one, const Period& other) {
    return one.from <= other.to && other.from <= one.to;
}

Period period_of(const ActionResult& action) {
    return {action.period->began, *action.period->ended};
}

Duration time_outside(const Period& whole, std::vector<Period> parts) {
    std::ranges::sort(parts, {}, &Period::from);
    Duration outside{};
    Instant reached = whole.from;
    for (const Period& part : parts) {
        outside += between(reached, std::clamp(part.from, reached, whole.to));
        reached = std::clamp(part.to, reached, whole.to);
    }
    return outside + between(reached, whole.to);
}

// Finds the other faults that may have kept the system's work away from one that met none.
class IdleFault {
public:
    IdleFault(const CampaignParts& parts, const TaskResult& task, const ActionResult& idle)
        : parts_(parts), task_(task), idle_(idle) {}

    // Their ids; none unless together they cover nearly all of the idle fault's time.
    Strings hidden_by() const {
        Strings ids;
        std::vector<Period> hidden;
        for (const ActionResult& other : task_.actions) {
            if (&other == &idle_ || !other.struck()) {
                continue;
            }
            for (const Period& period : times_hidden_by(other)) {
                if (overlap(period, period_of(idle_))) {
                    hidden.push_back(period);
                    ids.push_back(other.plan.id);
                }
            }
        }
        ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
        return time_outside(period_of(idle_), hidden) < time_enough_for_contact ? ids : Strings();
    }

private:
    std::vector<Period> times_hidden_by(const ActionResult& other) const {
        std::vector<Period> periods;
        if (other.footprint.may_end_service && other.footprint.touched.meets(idle_.footprint.touched)) {
            periods.push_back(until_back_at_work(period_of(other), other.placement.nodes, true));
        }
        for (const NodeDowntime& downtime : task_.downtimes) {
            if (downtime.action == other.plan.id && takes_work_away(other, downtime)) {
                periods.push_back(
                    until_back_at_work(downtime.period, downtime.reach.nodes, other.footprint.kills));
            }
        }
        return periods;
    }

    bool takes_work_away(const ActionResult& other, const NodeDowntime& downtime) const {
        const auto at_the_same_time = [&](const Period& period) { return overlap(period, downtime.period); };
        // Without a leader nothing is written, so a follower's disk is idle. Its network is not.
        const bool stops_writes =
            !idle_.footprint.processes.nodes.empty() && contains(other.placement.roles, "leader");
        return downtime.reach.meets(idle_.footprint.touched) || stops_writes ||
               (contains(peers(), downtime.reach.nodes.front()) && all_peers_were_down()) ||
               std::ranges::any_of(task_.timeline.majority_down, at_the_same_time);
    }

    // The nodes at the other end of the traffic that the idle fault was for.
    Strings peers() const {
        Strings nodes = idle_.footprint.peers.value_or(names_of(parts_.context.topology.nodes));
        std::erase_if(nodes, [&](const std::string& node) { return contains(idle_.placement.nodes, node); });
        return nodes;
    }

    bool all_peers_were_down() const {
        return std::ranges::all_of(peers(), [&](const std::string& peer) {
            return std::ranges::any_of(task_.downtimes, [&](const NodeDowntime& downtime) {
                return downtime.reach.touches("", peer);
            });
        });
    }

    Period until_back_at_work(const Period& period, const Strings& nodes, bool ended) const {
        const Instant serving = parts_.observer.serving_again(nodes, period.to + observers_lag)
                                    .value_or(period.to + (ended ? assumed_time_to_start : 0ms));
        return {period.from, std::min(serving, Clock::now()) + time_until_work_arrives};
    }

    const CampaignParts& parts_;
    const TaskResult& task_;
    const ActionResult& idle_;
};

// A crash that is set off by an operation's own work is meant to cut that operation short.
void excuse_interrupted_operations(const Context& context, TaskResult& result) {
    constexpr Duration time_to_learn_of_firing = 1s;
    for (ActionResult& operation : result.actions) {
        const auto cut_it_short = [&](const ActionResult& other) {
            return other.struck() && other.applied.evidence.contains("firing") &&
                   other.footprint.out_of_action.meets(operation.footprint.touched) &&
                   other.period->began >= operation.period->began &&
                   other.period->began <= *operation.period->ended + time_to_learn_of_firing;
        };
        if (!operation.period || !operation.finding || operation.finding->kind != "unproven-fault" ||
            context.registry.actions.at(operation.plan.type).kind != ActionClass::operation) {
            continue;
        }
        if (const auto crash = std::ranges::find_if(result.actions, cut_it_short);
            crash != result.actions.end()) {
            context.events.note(
                fmt::format("{} was cut short by action {}", operation.period->description, crash->plan.id));
            operation.finding.reset();
            operation.hidden_by = {crash->plan.id};
        }
    }
}

}  // namespace

std::string describe_idleness(const Context& context, const ActionResult& action) {
    if (!action.period) {
        return fmt::format("{} was {}", action.plan.type, action.applied.reason());
    }
    const ContactKind& kind = context.registry.actions.at(action.plan.type).contact;
    const std::string& doing = action.period->description;
    return fmt::format(
        "{} met no {}{}",
        doing.starts_with(action.plan.type) ? doing : fmt::format("{} ({})", action.plan.type, doing),
        kind.unit.empty() ? "work" : kind.unit, kind.advice.empty() ? "" : "; " + kind.advice);
}

std::optional<Finding> judge_contact(const CampaignParts& parts, TaskResult& result) {
    excuse_interrupted_operations(parts.context, result);
    const bool all_ran = result.timeline.faults.size() == result.actions.size();
    for (ActionResult& action : result.actions) {
        // An agent refuses a fault on a service that another fault has ended, so it met nothing either.
        const bool refused = all_ran && action.healed.proven && ProofFacts(action.applied).refused;
        if (!action.period || (action.contact != 0 && !refused)) {
            continue;
        }
        action.hidden_by = IdleFault(parts, result, action).hidden_by();
        if (!action.hidden_by.empty()) {
            parts.context.events.note(fmt::format("{} met nothing, which action {} of this task explains",
                                                  action.period->description,
                                                  join(action.hidden_by, " or ")));
        }
        if (refused && !action.hidden_by.empty()) {
            action.finding.reset();
            action.contact = 0;
        } else if (action.hidden_by.empty() && !action.finding && action.plan.idle == IfIdle::inconclusive) {
            action.finding = {Verdict::inconclusive,
                              "no-contact",
                              describe_idleness(parts.context, action),
                              {{"lines", {"If that is as intended, give the action idle=\"allow\"."}}}};
        }
    }
    const auto observes = [&](const ActionResult& action) {
        return parts.context.registry.actions.at(action.plan.type).only_observes;
    };
    const auto first_fault = std::ranges::find_if_not(result.actions, observes);
    const bool has_fault = first_fault != result.actions.end();
    const auto is_merely_idle = [&](const ActionResult& action) {
        return (action.contact == 0 || !action.period || (has_fault && observes(action))) && !action.finding;
    };
    if (result.actions.empty() || !std::ranges::all_of(result.actions, is_merely_idle)) {
        return std::nullopt;
    }
    return Finding{Verdict::inconclusive, "no-contact",
                   "no fault of the task met anything: " +
                       describe_idleness(parts.context, has_fault ? *first_fault : result.actions.front())};
}

}  // namespace failover
