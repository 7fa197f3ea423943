#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/campaign/action_run.hpp>
#include <failover/campaign/placer.hpp>

namespace failover {
namespace {

constexpr Duration time_between_holds = 1s;

Proof attempt(const std::function<Proof()>& step) {
    try {
        return step();
    } catch (const std::exception& error) {
        return {false, {{"reason", error.what()}}};
    }
}

// The services that the system under test consists of, as far as that is known.
std::vector<Service> vital_services(const Stage& stage) {
    const Context& context = stage.context;
    Strings services;
    for (const Member& member : stage.observer.latest()) {
        services.push_back(member.service);
    }
    if (context.settings.given("system")) {
        services.push_back(context.registry.systems.at(context.settings.text("system")).service);
    }
    std::vector<Service> vital = context.topology.services;
    std::erase_if(vital,
                  [&](const Service& each) { return !services.empty() && !contains(services, each.name); });
    return vital;
}

std::optional<std::int64_t> contact_in(const Proof& proof) {
    const Json count = proof.evidence.is_object() ? proof.evidence.value("contact", Json()) : Json();
    return count.is_number_integer() ? std::optional(count.get<std::int64_t>()) : std::nullopt;
}

class ActionRun {
public:
    ActionRun(const Stage& stage, TaskBoard& board, std::int64_t task, Instant task_began,
              const PlannedAction& plan)
        : stage_(stage),
          board_(board),
          task_(task),
          task_began_(task_began),
          plan_(plan),
          type_(stage.context.registry.actions.at(plan.type)),
          stop_(stage.stops.wind_up),
          placer_(stage, board, plan, task),
          result_{.plan = plan} {}

    ActionResult run() {
        try {
            if (await_turn() && place() && (!stop_.stop_requested() || skip("the campaign is ending"))) {
                stage_.journal.injecting(task_, plan_, result_.placement, since(task_began_));
                perform();
            }
        } catch (const std::exception& error) {
            report(Verdict::error, "harness", fmt::format("{} broke: {}", plan_.type, error.what()));
        }
        board_.ended(plan_.id, result_.applied.proven && result_.healed.proven,
                     !result_.period || result_.healed.proven, back_early_);
        return std::move(result_);
    }

private:
    void report(Verdict verdict, std::string kind, std::string message) {
        if (!result_.finding || result_.finding->verdict < verdict) {
            result_.finding = {verdict, std::move(kind), std::move(message)};
        }
    }

    bool skip(const std::string& reason) {
        result_.applied.evidence = {{"reason", "skipped: " + reason}};
        stage_.context.events.note(fmt::format("skipped {} on {}: {}", plan_.type, plan_.target, reason));
        return false;
    }

    // The other action's own deadlines bound this wait.
    bool await_moment(const std::string& moment) {
        TaskBoard::Wait state = TaskBoard::Wait::not_yet;
        while (state == TaskBoard::Wait::not_yet && !stop_.stop_requested()) {
            state = board_.await(moment, Clock::now() + 1h, stop_);
        }
        return state == TaskBoard::Wait::happened;
    }

    bool await_turn() {
        bool due = (plan_.after.empty() || await_moment(plan_.after)) && sleep_for(plan_.at, stop_);
        for (const Selector& selector : parse_selectors(plan_.target)) {
            due = due && (selector.kind != Selector::Kind::same || await_moment(selector.argument));
        }
        return due || skip(stop_.stop_requested() ? "the campaign is ending" : "an action before it failed");
    }

    bool place() {
        const std::string hindrance = placer_.place();
        if (hindrance.empty()) {
            result_.placement = placer_.placement();
            result_.footprint = placer_.footprint();
            return true;
        }
        if (stop_.stop_requested()) {
            return skip("the campaign is ending");
        }
        report(Verdict::inconclusive, "no-target", fmt::format("{} {}", plan_.type, hindrance));
        return skip("it " + hindrance);
    }

    void announce(std::string_view event, Json fields) const {
        const FaultPeriod& period = *result_.period;
        fields.update({{"task", task_},
                       {"id", period.id},
                       {"type", period.type},
                       {"nodes", period.nodes},
                       {"description", period.description}});
        stage_.context.events.emit(event, std::move(fields));
    }

    void tell_tools() const {
        for (const auto& tool : stage_.tools) {
            tool->fault_changed(*result_.period);
        }
    }

    // The end of the hours cancels only what has a heal command. Half a promotion would be judged as the
    // cluster's failure, and an agent finishes what it has begun in any case.
    Proof inject() {
        const bool undoable = find_setting(type_.params, "heal") != nullptr;
        std::stop_source cancel;
        const auto request = [&] { cancel.request_stop(); };
        const std::stop_callback on_abort(stage_.stops.abort, request);
        const std::stop_callback on_closing(undoable ? stage_.hours_over : std::stop_token(), request);
        return placer_.action().inject(cancel.get_token());
    }

    // A supervisor may have started the service long before the heal. The fault then lasted only so long.
    void note_early_returns(Instant applied) {
        const Json lasted = result_.healed.evidence.contains("in_force_ms")
                                ? result_.healed.evidence["in_force_ms"]
                                : Json::object();
        Instant last = applied;
        for (const std::string& node : result_.placement.nodes) {
            Instant back = *result_.period->ended;
            if (lasted.contains(node)) {
                back = back_early_[node] =
                    std::min(back, applied + Duration(lasted[node].get<std::int64_t>()));
                stage_.context.events.note(
                    fmt::format("{} on {} lasted only {}: a supervisor started the service again", plan_.type,
                                node, format_seconds(between(applied, back))));
            }
            last = std::max(last, back);
        }
        result_.period->ended = last;
    }

    void perform() {
        const std::string description = placer_.action().doing(describe(result_.placement));
        result_.period = {plan_.id, plan_.type, description, result_.placement.nodes, Clock::now()};
        announce("fault_began", {{"service", plan_.service}, {"roles", result_.placement.roles}});
        tell_tools();

        stage_.restarter.leave_alone(plan_.id, result_.footprint.kills ? result_.placement.nodes : Strings());
        result_.applied = attempt([&] { return inject(); });
        const Instant applied = Clock::now();
        announce("fault_applied",
                 {{"proven", result_.applied.proven}, {"evidence", result_.applied.evidence}});
        if (result_.applied.proven) {
            board_.took_effect(plan_.id);
            result_.applied = attempt([&] { return hold(); });
        }
        result_.healed = attempt([&] { return placer_.action().heal(); });
        stage_.restarter.leave_alone(plan_.id, {});
        if (result_.applied.proven && result_.healed.evidence.contains("lapsed")) {
            result_.applied.proven = false;
            result_.applied.evidence["reason"] = result_.healed.evidence["lapsed"];
        }
        if (!result_.applied.proven) {
            report(Verdict::inconclusive, "unproven-fault",
                   fmt::format("{} was not proven: {}", description, result_.applied.reason()));
        }
        if (!result_.healed.proven) {
            report(Verdict::error, "not-healed",
                   fmt::format("could not heal after {}: {}", description, result_.healed.reason()));
        }
        result_.period->ended = Clock::now();
        note_early_returns(applied);
        if (result_.applied.proven) {
            result_.contact =
                contact_in(result_.healed) ? contact_in(result_.healed) : contact_in(result_.applied);
        }
        result_.leaves_damage = type_.destructive || placer_.action().leaves_damage();
        if (type_.may_end_service && result_.applied.proven) {
            stage_.restarter.watch(result_.placement.nodes, description);
        }
        announce("fault_ended", {{"healed", result_.healed.proven},
                                 {"ended", epoch_ms(*result_.period->ended)},
                                 {"evidence", result_.healed.evidence}});
        tell_tools();
    }

    // The last renewal tells whether the fault lasted. It comes just before the end, so as not to delay that.
    Proof hold() {
        const Instant end =
            plan_.until.empty() ? Clock::now() + plan_.duration.value_or(0ms) : Instant::max();
        const Instant last_renewal = end - 100ms;
        for (bool over = !type_.lasts; !over;) {
            const Instant pause = std::min(last_renewal, Clock::now() + time_between_holds);
            if (plan_.until.empty()) {
                over = !sleep_until(pause, stop_) || pause == last_renewal;
            } else {
                over = board_.await(plan_.until, pause, stop_) != TaskBoard::Wait::not_yet ||
                       stop_.stop_requested();
            }
            placer_.action().hold();
        }
        if (plan_.until.empty()) {
            sleep_until(end, stop_);
        }
        return result_.applied;
    }

    const Stage& stage_;
    TaskBoard& board_;
    std::int64_t task_;
    Instant task_began_;
    const PlannedAction& plan_;
    const ActionType& type_;
    std::stop_token stop_;
    Placer placer_;
    std::map<std::string, Instant> back_early_;  // by node
    ActionResult result_;
};

}  // namespace

TaskResult run_actions(const Stage& stage, const Task& task) {
    TaskBoard board(stage.context, stage.observer, task);
    const std::vector<Service> vital = vital_services(stage);
    const Instant began = Clock::now();
    TaskResult result{map_in_parallel(task.actions, [&](const PlannedAction& plan) {
        return ActionRun(stage, board, task.timestamp, began, plan).run();
    })};
    result.downtimes = board.downtimes();
    result.timeline = {.task = task.timestamp, .majority_down = majority_down(vital, result.downtimes)};
    for (const ActionResult& action : result.actions) {
        if (action.period) {
            result.timeline.faults.push_back(*action.period);
        }
    }
    std::ranges::stable_sort(result.timeline.faults, {}, &FaultPeriod::began);
    return result;
}

}  // namespace failover
