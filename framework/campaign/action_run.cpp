#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/base/random.hpp>
#include <failover/campaign/action_run.hpp>
#include <failover/campaign/plan_check.hpp>
#include <failover/campaign/task_board.hpp>

namespace failover {
namespace {

constexpr Duration time_between_renewals = 1s;

Proof attempt(const std::function<Proof()>& step) {
    try {
        return step();
    } catch (const std::exception& error) {
        return {false, {{"reason", error.what()}}};
    }
}

// The services that the system under test consists of, as far as that is known.
Strings vital_services(const Stage& stage) {
    const Context& context = stage.context;
    Strings services;
    for (const Member& member : stage.observer.latest()) {
        services.push_back(member.service);
    }
    if (context.settings.given("system")) {
        services.push_back(context.registry.systems.at(context.settings.text("system")).service);
    }
    return services.empty() ? names_of(context.topology.services) : services;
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
        board_.ended(plan_.id, result_.applied.proven && result_.healed.proven);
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

    std::string find_leader() const {
        std::string leader;
        const auto found = [&] {
            const Members members = stage_.observer.fresh(*plan_.timeout, stage_.stops.abort);
            for (const Member& member : members) {
                leader =
                    contains(roles_of(members, plan_.service, member.node), "leader") ? member.node : leader;
            }
            return !leader.empty();
        };
        wait_for(found, *plan_.timeout, stage_.stops.abort, 50ms);
        return leader;
    }

    // Returns what keeps the action from landing at present, or nothing once it has its nodes.
    std::string try_to_place(Members members) {
        const Pool pool = Pool::of(stage_.context.topology, plan_.service);
        const Selection selection = select_nodes(plan_, pool, board_.scene(std::move(members)));
        if (!selection.missing.empty()) {
            return fmt::format("no node that may be faulted fits '{}'", selection.missing);
        }
        const Duration recovery = stage_.context.settings.duration("recovery.timeout");
        action_ = type_.make({
            .context = stage_.context,
            .id = fmt::format("{}-{}", task_, random_token(6)),
            .service = plan_.service,
            .nodes = selection.placement.nodes,
            .params = action_parameters(stage_.context, plan_),
            .timeout = *plan_.timeout,
            .leader = [this] { return find_leader(); },
            .await_health =
                [this, recovery](const auto& /*abort, which stop_ follows*/) {
                    return stage_.health.await(recovery, stop_).healthy() && !stop_.stop_requested();
                },
        });
        const Reach down{type_.needs_service ? plan_.service : "", action_->out_of_action()};
        Reach reach{down.service, selection.placement.nodes};
        reach.nodes.resize(type_.one_node_at_a_time ? 1 : reach.nodes.size());
        reach.nodes.insert(reach.nodes.end(), down.nodes.begin(), down.nodes.end());
        std::string objection = board_.admit(plan_, selection.placement, reach, down);
        if (objection.empty()) {
            result_.placement = selection.placement;
        }
        return objection;
    }

    bool place() {
        const bool by_role = plan_.target.find("role:") != std::string::npos;
        std::string hindrance;
        const auto placed = [&] {
            hindrance = try_to_place(by_role ? stage_.observer.fresh(*plan_.timeout, stop_)
                                             : stage_.observer.latest());
            return hindrance.empty();
        };
        if (wait_for(placed, *plan_.timeout, stop_, 50ms)) {
            return true;
        }
        if (!stop_.stop_requested()) {
            report(Verdict::inconclusive, "no-target",
                   fmt::format("{} waited {} in vain: {}", plan_.type, format_duration(*plan_.timeout),
                               hindrance));
        }
        return skip(hindrance);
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
        return action_->inject(cancel.get_token());
    }

    void perform() {
        const std::string description = action_->doing(describe(result_.placement));
        result_.period = {plan_.id, plan_.type, description, result_.placement.nodes, Clock::now()};
        announce("fault_began", {{"service", plan_.service}, {"roles", result_.placement.roles}});
        tell_tools();

        result_.applied = attempt([&] { return inject(); });
        announce("fault_applied",
                 {{"proven", result_.applied.proven}, {"evidence", result_.applied.evidence}});
        if (result_.applied.proven) {
            board_.took_effect(plan_.id);
            result_.applied = attempt([&] { return hold(); });
        }
        result_.healed = attempt([&] { return action_->heal(); });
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
        announce("fault_ended", {{"healed", result_.healed.proven}, {"evidence", result_.healed.evidence}});
        tell_tools();
    }

    // The last renewal tells whether the fault lasted. It comes just before the end, so as not to delay that.
    Proof hold() {
        const Instant end =
            plan_.until.empty() ? Clock::now() + plan_.duration.value_or(0ms) : Instant::max();
        const Instant last_renewal = end - 100ms;
        for (bool over = !type_.lasts; !over;) {
            const Instant pause = std::min(last_renewal, Clock::now() + time_between_renewals);
            if (plan_.until.empty()) {
                over = !sleep_until(pause, stop_) || pause == last_renewal;
            } else {
                over = board_.await(plan_.until, pause, stop_) != TaskBoard::Wait::not_yet ||
                       stop_.stop_requested();
            }
            action_->hold();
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
    std::unique_ptr<Action> action_;
    ActionResult result_;
};

}  // namespace

TaskResult run_actions(const Stage& stage, const Task& task) {
    TaskBoard board(stage.context, stage.observer, task, vital_services(stage));
    const Instant began = Clock::now();
    TaskResult result{map_in_parallel(task.actions, [&](const PlannedAction& plan) {
        return ActionRun(stage, board, task.timestamp, began, plan).run();
    })};
    result.timeline = {.task = task.timestamp, .majority_down = board.majority_down()};
    for (const ActionResult& action : result.actions) {
        if (action.period) {
            result.timeline.faults.push_back(*action.period);
        }
    }
    std::ranges::stable_sort(result.timeline.faults, {}, &FaultPeriod::began);
    return result;
}

void to_json(Json& json, const ActionResult& result) {
    json = {{"id", result.plan.id},
            {"type", result.plan.type},
            {"service", result.plan.service},
            {"target", result.plan.target},
            {"nodes", result.placement.nodes},
            {"roles", result.placement.roles},
            {"skipped", !result.period},
            {"proven", result.applied.proven},
            {"evidence", result.applied.evidence}};
    if (result.period) {
        json.update({{"began", epoch_ms(result.period->began)},
                     {"ended", epoch_ms(result.period->ended.value_or(Clock::now()))},
                     {"healed", result.healed.proven},
                     {"heal_evidence", result.healed.evidence}});
    }
}

}  // namespace failover
