#include <fmt/core.h>
#include <malloc.h>

#include <failover/campaign/campaign.hpp>
#include <failover/core/cluster.hpp>
#include <failover/script/heal_journal.hpp>

namespace failover {
namespace {

constexpr std::int64_t rounds_of_endless_dry_run = 10;

void require_nothing_owed(const Context& context) {
    const std::vector<OwedHeal> owed =
        context.topology.traits.disposable ? std::vector<OwedHeal>() : HealJournal(context).owed();
    if (!owed.empty()) {
        throw ServiceNotReady(owed.front().description + " is still in force; `failover heal` undoes it");
    }
}

std::optional<Hours> hours_of(const Context& context) {
    const Settings& settings = context.settings;
    // A saved configuration has the hours of its campaign, which mean nothing to a replay in a lab.
    if (!settings.given("schedule.hours") ||
        (context.topology.traits.disposable && settings.given("replay.file.name"))) {
        return std::nullopt;
    }
    try {
        return Hours(settings.text("schedule.hours"));
    } catch (const InputError& error) {
        settings.reject("schedule.hours", error.what());
    }
}

}  // namespace

Campaign::Campaign(const Context& context)
    : context_(context),
      chosen_(ChosenComponents::from(context)),
      role_names_(chosen_.checker->make(context)->role_names()),
      hours_(hours_of(context)) {
    chosen_.validator->make(context);
    bool judged = !chosen_.validator->inert || !chosen_.checker->inert;
    for (const auto* tool : chosen_.tools) {
        tools_.push_back(tool->make(context));
        judged = judged || tools_.back()->judges();
    }
    if (!judged) {
        standing_ = {Verdict::inconclusive, "nothing-to-judge-with",
                     "nothing judges this run: set `system`, or name a data.validator or a cluster.checker"};
    }
}

void Campaign::abort() {
    abort_.request_stop();
    wind_up();
}

void Campaign::report(Finding finding, const std::vector<Reach>& dead) {
    const event::EarlierDamage damage = damage_.explain(finding, latest_task_, dead);
    event::emit(context_.events, event::Found{std::move(finding), damage});
}

void Campaign::check_plans() {
    planner_.emplace(context_, chosen_, role_names_);
    if (standing_) {
        context_.events.note(standing_->message);
    }
    const auto* const old_data = find_named(context_.registry.tools.all(), chosen_.validator->companion);
    if (old_data != nullptr && context_.settings.given("external.tool") &&
        !contains(chosen_.tools, old_data) && !chosen_.tools.front()->inert) {
        context_.events.note(fmt::format(
            "the data of earlier tasks is not checked, since external.tool lacks {}", old_data->name));
    }
}

void Campaign::begin(const Task& task, Journal& journal) {
    journal.planned(task);
    latest_task_ = task.timestamp;
    event::emit(context_.events,
                event::TaskPlanned{task.timestamp, ++round_, planner_->rounds(), task.name, task.actions});
}

void Campaign::dry_run() {
    check_plans();
    if (planner_->may_drop_offers()) {
        const std::string unstarted =
            "a dry run starts no service, so it cannot leave out a fault that does not work on the running "
            "program, as ClockSkew on one written in Go; and ";
        context_.events.note(
            fmt::format("a real run's plans may differ from these, with the same seed: {}only a "
                        "real run drops an offer that meets nothing on this cluster",
                        context_.topology.traits.starts_services ? unstarted : ""));
    }
    Journal journal(context_.run_dir / "tasks.jsonl");
    while (const std::optional<Task> task = planner_->next()) {
        begin(*task, journal);
        if (wind_up_.stop_requested() || (planner_->rounds() == 0 && round_ == rounds_of_endless_dry_run)) {
            context_.events.note("the campaign would go on; set `rounds` to see more");
            break;
        }
    }
}

bool Campaign::await_start(HealthGate& health) {
    Checkup state;
    try {
        context_.cluster->start(wind_up_.get_token());
        require_nothing_owed(context_);
        state = health.await(context_.settings.duration("start.timeout"), wind_up_.get_token());
    } catch (const ServiceNotReady& error) {
        state.problem = error.what();
    }
    if (!state.healthy() && !wind_up_.stop_requested()) {
        Strings lines = split(state.problem, '\n');
        const std::string message =
            "the cluster is unhealthy at the start, so nothing was injected: " + lines.at(0);
        lines.erase(lines.begin());
        report({Verdict::inconclusive, "unhealthy-at-start", message, {{"lines", lines}}});
    }
    return state.healthy();
}

// Faults stop one lease before the allowed hours close, so that even a fault whose controller dies at the
// last moment is gone in time.
bool Campaign::faults_allowed() const {
    if (!hours_) {
        return true;
    }
    const std::int64_t now = epoch_ms();
    const std::optional<std::int64_t> closing = hours_->next_change(now / 1000);
    return hours_->open_at(now / 1000) &&
           (!closing || Duration(*closing * 1000 - now) > context_.settings.duration("action.lease"));
}

void Campaign::pause() {
    std::int64_t opening = epoch_ms() / 1000;
    for (int changes = hours_->open_at(opening) ? 2 : 1; changes > 0; --changes) {
        opening = hours_->next_change(opening).value_or(opening);
    }
    event::emit(context_.events, event::Paused{opening * 1000, "outside schedule.hours: waiting until " +
                                                                   hours_->describe(opening)});
    // Polled, since the wall clock may be set meanwhile.
    while (!faults_allowed() && sleep_for(250ms, wind_up_.get_token())) {
    }
}

// A cluster that is unhealthy when the hours begin makes the run inconclusive rather than failed, because the
// last fault is then hours old.
bool Campaign::await_hours(HealthGate& health) {
    while (!faults_allowed() && !wind_up_.stop_requested()) {
        pause();
        const Checkup state = health.await(context_.settings.duration("start.timeout"), wind_up_.get_token());
        if (!state.healthy() && !wind_up_.stop_requested()) {
            report({Verdict::inconclusive,
                    "unhealthy-at-start",
                    "the cluster is unhealthy as schedule.hours begin, so nothing more was injected",
                    {{"lines", split(state.problem, '\n')}}});
            return false;
        }
    }
    return !wind_up_.stop_requested();
}

// The check is made even if the campaign is winding up, so that it cannot pass with a cluster that is down.
bool Campaign::check_after(Duration rest, HealthGate& health) {
    sleep_for(rest, wind_up_.get_token());
    if (abort_.stop_requested()) {
        return false;
    }
    const Checkup state =
        health.await_recovery(context_.settings.duration("recovery.timeout"),
                              context_.settings.duration("recovery.uptime"), abort_.get_token());
    if (!state.healthy() && !abort_.stop_requested()) {
        report(state.blind
                   ? state.blindness()
                   : Finding{Verdict::fail, state.diverged ? "replica-diverged" : "never-recovered",
                             "the cluster is unhealthy between tasks, and did not recover", state.witness()},
               state.dead());
    }
    const std::optional<Finding> exit = state.healthy() ? exits_.check() : std::nullopt;
    if (exit) {
        report(*exit);
    }
    return state.healthy() &&
           (!exit || exit->verdict != Verdict::fail || context_.settings.text("on.failure") != "stop");
}

bool Campaign::await_next_round(HealthGate& health) {
    return check_after(context_.settings.duration("task.period"), health) && await_hours(health);
}

void Campaign::check_after_last(const RoundResult& round, HealthGate& health) {
    constexpr Duration watch_after_last_task = 1s;
    const std::optional<Instant> recovered = round.task.timeline.recovered;
    // A failure to recover is in the task's own findings.
    if (!recovered) {
        return;
    }
    const Duration period = context_.settings.duration("task.period");
    const Duration watch_left = watch_after_last_task - since(*recovered);
    check_after(context_.settings.flag("task.period.last") ? period : std::min(period, watch_left), health);
}

void Campaign::keep_watch(Instant began, const std::stop_token& done) {
    const Duration limit = context_.settings.duration("duration");
    while (sleep_for(50ms, done)) {
        if (limit > 0ms && since(began) >= limit) {
            wind_up();
        }
        for (const auto& tool : tools_) {
            if (const std::optional<Finding> alarm = tool->alarm()) {
                report(*alarm);
                abort();
                return;
            }
        }
    }
}

// When the hours end, the task winds up as it would at the campaign's end.
RoundResult Campaign::run_within_hours(CampaignParts parts, const Task& task) {
    std::stop_source task_over;
    std::stop_source hours_over;
    const std::stop_callback with_campaign(parts.stops.wind_up, [&] { task_over.request_stop(); });
    parts.stops.wind_up = task_over.get_token();
    parts.hours_over = hours_over.get_token();
    const auto look = [&] {
        if (!faults_allowed()) {
            task_over.request_stop();
            hours_over.request_stop();
        }
        return !hours_over.stop_requested();
    };
    std::jthread watch;
    if (hours_ && look()) {
        watch = std::jthread([&](const std::stop_token& done) {
            while (sleep_for(100ms, done) && look()) {
            }
        });
    }
    return run_round(parts, task, *chosen_.validator->make(context_), standing_);
}

bool Campaign::await_tools() {
    for (const auto& tool : tools_) {
        if (const std::optional<Finding> finding = tool->await_ready(wind_up_.get_token())) {
            report(*finding);
            return false;
        }
    }
    return !wind_up_.stop_requested();
}

void Campaign::run_rounds(const CampaignParts& parts) {
    const Verdict fatal = context_.settings.text("on.failure") == "stop" ? Verdict::fail : Verdict::error;
    const auto rounds_left = [&] { return planner_->rounds() == 0 || round_ < planner_->rounds(); };
    if (!faults_allowed() && !await_hours(parts.health)) {
        return;
    }
    while (std::optional<Task> task = planner_->next()) {
        begin(*task, parts.journal);
        RoundResult round = run_within_hours(parts, *task);
        // A task that the hours left unjudged has not had its round.
        while (round.cut_short && !wind_up_.stop_requested()) {
            if (!await_next_round(parts.health)) {
                return;
            }
            --round_;
            task->timestamp = epoch_ms(Clock::now());
            begin(*task, parts.journal);
            round = run_within_hours(parts, *task);
        }
        exits_.task_ended(round.task);
        planner_->learn(round.judgement, round.task);
        if (round.set_aside) {
            --round_;
            planner_->give_back_round();
        }
        // Each task's threads land on other heaps, which would all grow to the size of the largest task.
        malloc_trim(0);
        if (round.judgement.verdict() >= fatal) {
            return;
        }
        if (!rounds_left()) {
            check_after_last(round, parts.health);
            planner_->note_undrawn();
            return;
        }
        if (!await_next_round(parts.health)) {
            return;
        }
    }
    if (!planner_->has_work()) {
        report({Verdict::inconclusive, "no-contact",
                "every offer was dropped, since none met any of the system's work"});
    }
}

void Campaign::run() {
    Cluster& cluster = *context_.cluster;
    Restarter restarter(context_);
    HealthGate health(chosen_.checker->make(context_), context_, restarter);
    if (!await_start(health)) {
        return;
    }
    // The plans are checked only now, since whether a fault can work may depend on the running service.
    check_plans();
    if (!planner_->has_work()) {
        report(
            {Verdict::inconclusive, "nothing-to-do",
             standing_ ? standing_->message : "no action is on offer: see action.provider and the weights"});
        return;
    }
    cluster.settle();
    Observer observer(chosen_.checker->make(context_), context_.events);
    observer.fresh(context_.settings.duration("action.timeout"), wind_up_.get_token());
    Journal journal(context_.run_dir / "tasks.jsonl");
    for (const auto& tool : tools_) {
        tool->start();
    }
    if (await_tools()) {
        const std::jthread watch([this](const std::stop_token& done) { keep_watch(Clock::now(), done); });
        run_rounds({context_,
                    journal,
                    observer,
                    health,
                    tools_,
                    {wind_up_.get_token(), abort_.get_token()},
                    restarter,
                    damage_});
    }
    // Agent trouble is normally reported by the next task. After the last one, report it here.
    if (const std::optional<Finding> trouble = health.take_agent_trouble()) {
        report(*trouble);
    }
    for (const auto& tool : tools_) {
        const Judgement judgement = tool->finish(abort_.get_token());
        std::ranges::for_each(judgement.findings, [this](const Finding& finding) { report(finding); });
        event::emit(context_.events, event::ToolFigures{judgement.figures});
    }
}

}  // namespace failover
