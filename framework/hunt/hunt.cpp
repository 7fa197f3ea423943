#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/hunt/hunt.hpp>
#include <failover/run/run_directory.hpp>

namespace failover::hunt {
namespace {

constexpr int most_failed_starts = 2;
constexpr Duration time_between_progress_lines = 10s;

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

// These excuse no time in which a fault lasts, so they would judge the faults that the hunt has drawn.
Strings limits_on_faults_in(const Settings& settings) {
    Strings keys = settings.given_under("budget.rto");
    std::ranges::copy(settings.given_under("load.threshold."), std::back_inserter(keys));
    return keys;
}

std::string describe_trial(const Trial& trial) {
    Strings types;
    for (const TrialTask& planned : trial.tasks) {
        for (const PlannedAction& action : planned.task.actions) {
            const std::string type = action.params.contains("on.file") ? "crash points" : action.type;
            if (!contains(types, type) && type != "Wait") {
                types.push_back(type);
            }
        }
    }
    return fmt::format("{}{} load; {}", trial.workload.empty() ? "" : trial.workload + ", ", trial.load,
                       types.empty() ? "no fault" : join(types));
}

// A cluster may fail to recover in many ways, and only the witness says which.
std::string describe_failure(const RunResult& result) {
    const Strings lines = witness_lines(result.witness);
    const bool needs_witness = result.kind == "never-recovered" && !lines.empty();
    return first_line(result.reason) +
           (needs_witness ? "; " + lines.front().substr(0, lines.front().find("; its log")) : "");
}

}  // namespace

Hunt::Hunt(const Setup& setup, fs::path dir, HuntLimits limits)
    : setup_(setup), dir_(std::move(dir)), limits_(limits), files_(setup, dir_), pool_(limits.jobs) {
    const Settings& settings = setup.settings;
    const auto count = static_cast<std::int64_t>(limits.shard.count);
    record_ = {.file = setup.config.file(),
               .system = settings.text("system"),
               .seed = settings.integer("seed"),
               .shard_count = count,
               .shards = {limits.shard.index == 0 ? count : static_cast<std::int64_t>(limits.shard.index)}};
    for (const std::string& key : settings.given_under(label_prefix)) {
        record_.labels[key.substr(label_prefix.size())] = settings.written(key);
    }
    for (const std::string& key : limits_on_faults_in(settings)) {
        record_.left_out[key] =
            "a hunt chooses how many nodes are down and for how long, so it would judge the hunt";
    }
    for (const char* const key : {"budget.lost.writes", "budget.stale.reads", "budget.rpo"}) {
        if (settings.given(key) && settings.written(key) != "0") {
            record_.left_out[fmt::format("failures within {}", key)] =
                "the file allows " + settings.written(key);
        }
    }
    save();
}

void Hunt::save() {
    record_.seconds = std::chrono::duration<double>(since(began_)).count();
    record_.crash_points = planner_ ? planner_->points().all() : std::vector<CrashPoint>();
    if (!record_.crash_points.empty()) {
        record_.left_out.erase("crash points");
    } else if (survey_ && survey_->can_watch) {
        record_.left_out["crash points"] = "the service was not seen to change a file in its directory";
    }
    record_.save(dir_);
}

Strings Hunt::overrides_for(const Trial& trial, const std::string& name) const {
    const Settings& settings = setup_.settings;
    Strings overrides = trial.overrides;
    Random seeds(record_.seed + limits_.shard.index + limits_.shard.count * 1'000'003 * trials_started_);
    overrides.insert(overrides.end(), {fmt::format("seed={}", seeds.next() >> 33), "label.trial=" + name});
    // A trial's file has none of these keys. Only the survey needs the weights.
    for (const std::string& key : settings.given_under("")) {
        if (key.starts_with(label_prefix) || key.starts_with("hunt.") ||
            (!survey_ && key.starts_with("action.weight."))) {
            overrides.push_back(fmt::format("{}={}", key, settings.written(key)));
        }
    }
    for (const std::string& key : limits_on_faults_in(settings)) {
        overrides.push_back(key + '=');
    }
    if (!settings.given("task.period")) {
        overrides.emplace_back("task.period=0");
    }
    if (!settings.given("recovery.timeout")) {
        overrides.push_back("recovery.timeout=" +
                            format_duration(std::clamp<Duration>(start_up_ * 4 / 1s * 1s, 45s, 2min)));
    }
    return overrides;
}

void Hunt::start_trial(const Trial& trial) {
    const std::string name = std::to_string(++trials_started_);
    const Strings overrides = overrides_for(trial, name);
    std::vector<Task> tasks;
    std::ranges::transform(trial.tasks, std::back_inserter(tasks), &TrialTask::task);
    LabJob job = files_.job(name, tasks, overrides);
    job.heavy = trial.is_heavy();
    job.on_end = [this, trial, name, overrides](int status) { end_trial(trial, name, overrides, status); };
    pool_.start(std::move(job));
}

void Hunt::read_survey(const std::string& name) {
    const fs::path file = files_.dir_of(name) / survey_name;
    if (survey_ || !fs::exists(file)) {
        return;
    }
    survey_ = parse_json(read_file(file), file.string()).get<Survey>();
    fs::remove(file);
    start_up_ = since(began_) / trials_started_;
    record_.left_out.insert(survey_->left_out.begin(), survey_->left_out.end());
    // A key such as budget.rpo rules some workloads out.
    std::erase_if(survey_->workloads, [&](const std::string& workload) {
        const std::string refusal =
            files_.refusal_of(setup_.context.registry, workload, contains(survey_->with_isolation, workload));
        if (!refusal.empty()) {
            record_.left_out[workload] = refusal;
        }
        return !refusal.empty();
    });
    for (const char* const key : {"workload", "client.rate", "client.isolation"}) {
        if (setup_.settings.given(key)) {
            record_.left_out[fmt::format("another {}", key)] =
                "the file sets it to " + setup_.settings.written(key);
        }
    }
    planner_.emplace(*survey_, setup_.settings, record_.seed, limits_.shard);
    Strings& moves = record_.offered = names_of(survey_->moves);
    moves.erase(std::unique(moves.begin(), moves.end()), moves.end());
    save();
    log::info("the first lab is up; workloads: {}; faults: {}",
              setup_.settings.given("workload") ? setup_.settings.text("workload") : join(survey_->workloads),
              join(moves));
}

void Hunt::count_trouble(const event::TaskFinished& task) {
    const Finding* const found = task.first(task.verdict);
    const std::string cause = found != nullptr ? found->kind : "no-contact";
    record_.note_trouble(cause, found != nullptr ? first_line(found->message) : "a fault met nothing");
    for (const event::ActionRecord& action : task.actions) {
        if (cause != "no-contact" &&
            (task.verdict == Verdict::error || (!action.proven && !action.skipped))) {
            record_.spoilt[action.type] = cause;
        }
    }
}

void Hunt::count_tasks(const Trial& trial, const RunAccount& account) {
    for (const event::TaskFinished& task : account.tasks) {
        ++record_.verdicts[std::string(to_string(task.verdict))];
        if (!task.is_telling()) {
            count_trouble(task);
            continue;
        }
        const bool has_default = survey_ && !survey_->workloads.empty() && !setup_.settings.given("workload");
        const std::string usual = has_default ? survey_->workloads.front() : setup_.settings.text("workload");
        ++record_.tried["workloads"][trial.workload.empty() ? usual : trial.workload];
        ++record_.tried["loads"][trial.load];
        Strings types;
        for (const event::ActionRecord& action : task.actions) {
            if (action.proven && action.contact != 0 &&
                !setup_.context.registry.actions.at(action.type).only_observes &&
                !contains(types, action.type)) {
                ++record_.tried["faults"][types.emplace_back(action.type)];
            }
        }
    }
}

bool Hunt::note_failure(const Trial& trial, const std::string& name, const Strings& overrides,
                        const RunAccount& account) {
    std::vector<PlannedAction> actions;
    for (std::size_t index = 0; index < std::min(account.tasks.size() + 1, trial.tasks.size()); ++index) {
        std::ranges::copy(trial.tasks[index].task.actions, std::back_inserter(actions));
    }
    const Find find{.kind = account.result.kind.value_or(""),
                    .message = describe_failure(account.result),
                    .seconds = std::chrono::duration<double>(since(began_)).count(),
                    .run = files_.dir_of(name),
                    .workload = trial.workload,
                    .load = trial.load,
                    .kinds = account.failures,
                    .faults = families_of(actions),
                    .exited = account.result.witness.contains("exited")};
    const auto is_open = [&](const Find& known) {
        return std::ranges::any_of(follow_ups_,
                                   [&](const FollowUp& each) { return each.find().run == known.run; });
    };
    // A find that could not be confirmed gives way to the next of its kind, which may be.
    const auto known =
        std::ranges::find_if(record_.finds, [&](const Find& each) { return each.explains(find); });
    if (known != record_.finds.end() && (known->counts() || known->exited || is_open(*known))) {
        known->note_sightings(1);
        if (planner_ && known->shrunk) {
            planner_->discourage(known->faults.empty() || account.tasks.empty()
                                     ? trial.workload
                                     : account.tasks.back().actions.back().type);
        }
        return false;
    }
    Find& kept = known == record_.finds.end() ? record_.finds.emplace_back() : *known;
    const std::int64_t times_seen = kept.run.empty() ? 1 : kept.times_seen + 1;
    kept = find;
    kept.times_seen = times_seen;
    follow_ups_.emplace_back(files_, find, name, overrides, setup_.settings.duration("recovery.timeout"));
    return true;
}

void Hunt::end_trial(const Trial& trial, const std::string& name, const Strings& overrides, int status) {
    constexpr int bad_input_status = 3;
    read_survey(name);
    const RunAccount account = RunAccount::of(files_.dir_of(name));
    const std::string reason = files_.reason_of(name, account);
    if ((!survey_ || name == "1") && status == bad_input_status) {
        throw InputError(reason);
    }
    count_tasks(trial, account);
    if (planner_) {
        planner_->learn(trial, account.tasks);
    }
    const bool is_new = account.failed() && note_failure(trial, name, overrides, account);
    record_.trials += account.tasks.empty() ? 0 : 1;
    if (account.start_up) {
        failed_starts_ = 0;
        start_up_ = (start_up_ + *account.start_up) / 2;
        recovery_ =
            account.failed() || account.tasks.empty() ? recovery_ : (recovery_ * 3 + account.recovery) / 4;
        if (!ending_ && !account.failed() && account.result.verdict != Verdict::pass &&
            std::ranges::all_of(account.tasks, &event::TaskFinished::is_telling)) {
            record_.note_trouble("a trial broke off", first_line(reason));
        }
    } else if (!ending_) {
        ++failed_starts_;
        record_.reason = first_line(reason);
        record_.note_trouble("a lab did not come up", record_.reason);
    }
    if (!ending_ || account.failed()) {
        const std::string outcome =
            account.result.verdict == Verdict::pass ? counted(std::ssize(account.tasks), "task") + " passed"
            : !account.failed() ? fmt::format("{}: {}", to_string(account.result.verdict), first_line(reason))
                                : fmt::format("{} {}: {}", is_new ? "FOUND" : "again", *account.result.kind,
                                              describe_failure(account.result));
        log::info("trial {} ({}): {}", name, describe_trial(trial), printable(outcome));
    }
    // The first lab that would not come up keeps its logs.
    files_.tidy(name, is_new || (!survey_ && !ending_ && trials_started_ == 1));
    save();
}

bool Hunt::start_follow_up() {
    while (!following_up_ && !follow_ups_.empty()) {
        const Duration share = std::max<Duration>(limits_.budget / 3, 10 * start_up_);
        std::optional<LabJob> job =
            follow_ups_.front().next(std::min({share, limits_.budget - since(began_), Duration(20min)}));
        if (!job) {
            follow_ups_.pop_front();
            record_.join_alike();
            continue;
        }
        job->heavy = Trial{.load = follow_ups_.front().find().load}.is_heavy();
        job->on_end = [this, learn = job->on_end](int status) {
            learn(status);
            following_up_ = false;
            record_.update(follow_ups_.front().find());
            save();
        };
        following_up_ = true;
        pool_.start(std::move(*job));
        return true;
    }
    return false;
}

void Hunt::start_next() {
    if (!survey_) {
        if (pool_.running() == 0) {
            start_trial(first_trial());
        }
        read_survey(std::to_string(trials_started_));
    } else if (pool_.has_room() && !start_follow_up()) {
        // A trial lasts long enough to be worth its lab's start.
        const Duration length = std::clamp<Duration>(3 * start_up_, 15s, 2min);
        start_trial(planner_->next(length, recovery_, pool_.has_room_for_heavy()));
    }
}

const HuntRecord& Hunt::run(const std::stop_token& stop) {
    const auto has_given_up = [this] { return failed_starts_ >= most_failed_starts * (survey_ ? 5 : 1); };
    for (Instant shown = began_;
         since(began_) < limits_.budget && !has_given_up() && sleep_for(50ms, stop);) {
        start_next();
        pool_.poll();
        if (since(shown) >= time_between_progress_lines - 1s) {
            shown = Clock::now();
            log::info("{} of {}: {} judged, {} found, {} running{}", format_duration(since(began_) / 1s * 1s),
                      format_duration(limits_.budget), counted(record_.judged_tasks(), "task"),
                      record_.findings(), counted(static_cast<std::int64_t>(pool_.running()), "lab"),
                      following_up_ ? ", one of them on " + follow_ups_.front().find().kind : "");
        }
    }
    ending_ = true;
    pool_.stop();
    record_.join_alike();
    record_.ending = stop.stop_requested() ? "interrupted" : has_given_up() ? "no lab" : "finished";
    save();
    return record_;
}

}  // namespace failover::hunt
