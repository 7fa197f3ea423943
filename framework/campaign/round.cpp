#include <fmt/core.h>

#include <failover/campaign/action_run.hpp>
#include <failover/campaign/contact.hpp>
#include <failover/campaign/recovery.hpp>
#include <failover/campaign/round.hpp>
#include <failover/config/censor.hpp>
#include <failover/core/cluster.hpp>
#include <failover/core/task_moment.hpp>

namespace failover {
namespace {

// "isolating n1 (leader), then killing n2 (follower)".
std::string describe_faults(const Timeline& timeline) {
    constexpr std::size_t most_described = 4;
    Strings parts;
    for (const FaultPeriod& fault : timeline.faults) {
        parts.push_back(fault.description);
    }
    if (parts.size() > most_described) {
        parts.resize(most_described - 1);
        parts.push_back(fmt::format("{} more", timeline.faults.size() - parts.size()));
    }
    return join(parts, ", then ");
}

// For each proven fault, those that were in force when it began.
std::map<std::string, Strings> overlaps_in(const TaskResult& result) {
    std::map<std::string, Strings> overlaps;
    for (const ActionResult& action : result.actions) {
        if (!action.applied.proven) {
            continue;
        }
        Strings& earlier = overlaps[action.plan.id];
        for (const FaultPeriod& other : result.timeline.faults) {
            if (other.began < action.period->began && other.ended > action.period->began) {
                earlier.push_back(other.id);
            }
        }
    }
    return overlaps;
}

void judge_failover(const CampaignParts& parts, const Task& task, const TaskResult& result,
                    Judgement& judgement) {
    const std::optional<Duration> delay =
        parts.observer.new_leader_after(result.timeline.faults.front().began);
    const bool took_out_leader = std::ranges::any_of(
        result.actions, [](const ActionResult& action) { return action.struck() && action.took_out_leader; });
    if (delay) {
        judgement.figures["new_leader_ms"] = delay->count();
    }
    if (took_out_leader || task.expects_failover) {
        judgement.figures["failover"] = delay.has_value();
    }
    const bool has_leader = std::ranges::any_of(
        parts.observer.latest(), [](const Member& member) { return contains(member.roles, "leader"); });
    const bool waited = std::ranges::any_of(task.actions, [](const PlannedAction& action) {
        return Moment::parse(action.until).is_election_after(action.id);
    });
    const bool came_back = std::ranges::any_of(result.actions, [](const ActionResult& action) {
        return action.took_out_leader && !ProofFacts(action.healed).in_force.empty();
    });
    const std::string advice =
        !has_leader ? "see that the checker reports a leader"
        : came_back ? "use a fault that no supervisor or restart policy ends, such as PauseProcess"
        : waited    ? "give the fault a longer duration"
                    : "hold the fault for longer, or until=\"elected:ID\"";
    if (!delay && task.expects_failover) {
        judgement.findings.push_back({Verdict::inconclusive, "no-failover",
                                      "a failover was expected, but no other node became leader; " + advice});
    } else if (!delay && took_out_leader) {
        parts.context.events.note("the fault on the leader caused no failover; to test one, " + advice);
    }
}

Judgement judge_actions(const CampaignParts& parts, const Task& task, TaskResult& result) {
    Judgement judgement;
    if (std::optional<Finding> all_idle = judge_contact(parts, result)) {
        judgement.findings.push_back(std::move(*all_idle));
    }
    for (const ActionResult& action : result.actions) {
        if (action.finding) {
            judgement.findings.push_back(*action.finding);
        }
    }
    if (!result.timeline.faults.empty()) {
        judge_failover(parts, task, result, judgement);
        result.course = {parts.observer.states_since(result.timeline.faults.front().began),
                         overlaps_in(result)};
        judgement.figures.update({{"states", result.course.states}, {"overlaps", result.course.overlaps}});
    }
    return judgement;
}

// The marker saves a history from being pruned.
void keep_history(const fs::path& run_dir, const Task& task) {
    if (fs::exists(run_dir / "history")) {
        write_file(run_dir / "history" / fmt::format("{}.keep", task.timestamp), "");
    }
}

// The clients have to be at work first, or there would be nothing to lose.
TaskResult act(const CampaignParts& parts, const Task& task, DataValidator& validator, Judgement& judgement) {
    const Duration timeout = parts.context.settings.duration("action.timeout");
    if (validator.await_successes(timeout, parts.stops.wind_up)) {
        return run_actions(parts, task);
    }
    if (!parts.stops.wind_up.stop_requested()) {
        judgement.findings.push_back(
            {Verdict::inconclusive, "no-evidence",
             fmt::format("no fault was injected, since too few operations succeeded in {}{}",
                         format_duration(timeout),
                         parts.context.settings.given_under("client.endpoint").empty()
                             ? ""
                             : "; check client.endpoint")});
    }
    return {.timeline = {.task = task.timestamp}};
}

bool held_only_idle_offers(const Judgement& judgement, const TaskResult& result) {
    return judgement.findings.size() == 1 && judgement.findings.front().kind == "no-contact" &&
           std::ranges::all_of(result.actions,
                               [](const ActionResult& action) { return action.plan.idle == IfIdle::drop; });
}

void record_round(const CampaignParts& parts, const Task& task, RoundResult& round) {
    Judgement& judgement = round.judgement;
    const auto failure = std::ranges::find(judgement.findings, Verdict::fail, &Finding::verdict);
    const event::EarlierDamage damage = failure == judgement.findings.end()
                                            ? event::EarlierDamage()
                                            : parts.damage.explain(*failure, task.timestamp, round.task.dead);
    parts.damage.add(round.task, judgement.verdict() >= Verdict::fail);
    event::TaskFinished finished{damage,
                                 task.timestamp,
                                 task.name,
                                 judgement.verdict(),
                                 round.cut_short,
                                 round.set_aside,
                                 describe_faults(round.task.timeline),
                                 judgement.findings,
                                 event::TaskFigures(judgement.figures)};
    std::ranges::transform(round.task.actions, std::back_inserter(finished.actions), record_of);
    if (judgement.verdict() >= Verdict::fail) {
        keep_history(parts.context.run_dir, task);
        parts.context.cluster->save_logs();
    }
    Json fields = event::fields_of(finished);
    Censor(parts.context.config).apply(fields);
    parts.journal.finished(task.timestamp, std::move(fields));
    event::emit(parts.context.events, finished);
}

}  // namespace

RoundResult run_round(const CampaignParts& parts, const Task& task, DataValidator& validator,
                      const std::optional<Finding>& standing) {
    for (const auto& tool : parts.tools) {
        tool->task_began(task.timestamp);
    }
    const Instant began = Clock::now();
    validator.start(task.timestamp);
    Judgement judgement;
    TaskResult result = act(parts, task, validator, judgement);
    const bool wound_up = parts.stops.wind_up.stop_requested();
    Judgement recovery = await_recovery(parts, validator, result);
    validator.stop();

    judgement.add(judge_actions(parts, task, result));
    if (std::optional<Finding> trouble = parts.health.take_agent_trouble()) {
        judgement.findings.push_back(std::move(*trouble));
    }
    const Judgement data = validator.verdict(result.timeline, parts.stops.abort);
    // No lack of CPU explains a service that has exited.
    if (result.dead.empty()) {
        excuse_starved_recovery(recovery,
                                Duration(data.figures.value("controller_stalled_ms", std::int64_t{0})),
                                parts.context.settings.duration("recovery.timeout"));
    }
    // What the final read found says more than the cluster's own account of its damage.
    // A diverged member is also the cause of a cluster that never converges.
    const bool data_first =
        result.timeline.recovered || (data.worst() != nullptr && data.worst()->kind == "replica-diverged");
    judgement.add(data_first ? data : recovery);
    judgement.add(data_first ? recovery : data);
    if (result.dead.empty() && parts.context.topology.traits.sandboxed) {
        excuse_overloaded_lab(judgement, machine_load(), since(began));
    }
    for (const auto& tool : parts.tools) {
        const Judgement of_tool = tool->task_ended(result.timeline, parts.stops.abort);
        judgement.add(of_tool);
        // A loss may reach back beyond the task's own writes.
        if (of_tool.figures.contains("rpo_ms")) {
            judgement.figures["rpo_ms"] = std::max(judgement.figures["rpo_ms"], of_tool.figures["rpo_ms"]);
        }
    }
    if (standing) {
        judgement.findings.push_back(*standing);
    }
    // A task that the campaign's own end left without evidence says nothing about the cluster.
    const bool all_ran = result.timeline.faults.size() == task.actions.size();
    const bool unfinished = parts.stops.abort.stop_requested() ||
                            (wound_up && (!all_ran || judgement.verdict() != Verdict::pass));
    const bool cut_short = unfinished && judgement.verdict() < Verdict::fail;
    if (cut_short) {
        judgement.findings = {{Verdict::inconclusive, "cut-short", "the campaign ended before the task did"}};
    }
    const bool set_aside = held_only_idle_offers(judgement, result);
    RoundResult round{std::move(judgement), std::move(result), cut_short, set_aside};
    record_round(parts, task, round);
    return round;
}

}  // namespace failover
