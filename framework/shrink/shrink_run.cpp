#include <numeric>

#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/campaign/hours.hpp>
#include <failover/policies/policies.hpp>
#include <failover/record/outcome.hpp>
#include <failover/report/narration.hpp>
#include <failover/report/page/reports.hpp>
#include <failover/run/snapshot.hpp>
#include <failover/run/worker_process.hpp>
#include <failover/shrink/regression_test.hpp>
#include <failover/shrink/shrink_run.hpp>

namespace failover {
namespace {

constexpr int shrink_format = 1;
constexpr Duration reset_timeout = 30min;
// Beside the copies of the files that it names.
constexpr std::string_view trial_config_name = "trial.xml";

std::string save_and_read(const Setup& setup, const fs::path& dir) {
    save_config(setup.config, all_settings(setup.context.registry), dir);
    return read_file(dir / saved_config_name);
}

bool tells_of_violation(const Event& event, const std::string& kind) {
    const auto is_it = [&](const Finding& finding) {
        return finding.verdict == Verdict::fail && finding.kind == kind;
    };
    const auto* const found = event.as<event::Found>();
    const auto* const task = event.as<event::TaskFinished>();
    return (found != nullptr && is_it(*found)) ||
           (task != nullptr && std::ranges::any_of(task->findings, is_it));
}

}  // namespace

void check_schedule(const Setup& setup, const shrink::Schedule& schedule) {
    const TempDir dir;
    write_file(dir / trial_config_name,
               shrink::regression_test(save_and_read(setup, dir.path()), schedule, {}, ""));
    try {
        Setup(setup.context.registry, dir / trial_config_name, {}, setup.context.events).validate();
    } catch (const InputError& error) {
        // The message begins with a line of the temporary file, which would mean nothing to the user.
        const std::string message = error.what();
        const std::size_t cause = message.starts_with(dir.path().string()) ? message.find(": ") + 2 : 0;
        throw InputError(fmt::format("the failed task cannot run under {}: {}", setup.config.file().string(),
                                     message.substr(cause)));
    }
}

ShrinkRun::ShrinkRun(const Setup& setup, const shrink::Failure& failure, fs::path dir, std::string reset,
                     Stop stop)
    : setup_(setup),
      failure_(failure),
      dir_(std::move(dir)),
      reset_(std::move(reset)),
      stop_(std::move(stop)),
      saved_(save_and_read(setup, dir_)) {
    // Until something has failed again, the best answer is the failed task as it was.
    Task task = shrink::tasks_of(failure.history).back();
    task.timestamp = failure.task;
    Journal(dir_ / "tasks.jsonl").planned(task);
    keep({{failure.history.back()}});
}

ShrinkRun::~ShrinkRun() {
    std::error_code ignored;
    fs::remove_all(dir_ / "trials", ignored);
    fs::remove(dir_ / trial_config_name, ignored);
}

void ShrinkRun::reset_hosts() const {
    if (const std::string text = setup_.settings.text("schedule.hours"); !text.empty()) {
        const Hours hours(text);
        const auto open = [&] { return hours.open_at(epoch_ms() / 1000); };
        if (!open()) {
            log::info("outside schedule.hours: waiting");
        }
        while (!open() && sleep_for(1s, stop_.any)) {
        }
    }
    throw_if_stopped(stop_.any);
    const CommandResult result = run_command(shell_command(reset_), reset_timeout, stop_.signal, true);
    throw_if_stopped(stop_.signal);
    if (!result.ok()) {
        throw std::runtime_error("--reset " + Censor(setup_.config).censored(result.describe()));
    }
    throw_if_stopped(stop_.any);
}

RunResult ShrinkRun::play(int number, bool& alike) const {
    if (!reset_.empty()) {
        reset_hosts();
    }
    fs::remove_all(dir_of(number));
    fs::create_directories(dir_of(number));
    RunTally tally;
    alike = false;
    const auto on_event = [&](const Event& event) {
        tally.add(event);
        alike = alike || tells_of_violation(event, failure_.kind);
    };
    WorkerProcess({dir_ / trial_config_name, {}, dir_of(number)}).run({.abort = stop_.any}, on_event, [] {});

    RunResult result = tally.result();
    const bool refused = result.kind.value_or("") == "refused";
    if (refused && number == 1) {
        throw InputError(result.reason);
    }
    // After an error, a fault may be left on a cluster that outlives the trial.
    if (tally.verdict() == Verdict::error && !refused && !setup_.context.topology.traits.disposable) {
        throw std::runtime_error(result.reason);
    }
    throw_if_stopped(stop_.any);
    return result;
}

shrink::Trial ShrinkRun::run_one(const shrink::Schedule& schedule, int number,
                                 const std::string& purpose) const {
    // A trial that ends with one of these never ran its schedule, so it is made again.
    static const Strings void_kinds{"unhealthy-at-start", "no-evidence", "no-task", "harness"};
    constexpr int most_starts = 3;
    const Instant began = Clock::now();
    bool alike = false;
    RunResult result = play(number, alike);
    for (int starts = 1; starts < most_starts && contains(void_kinds, result.kind.value_or("")); ++starts) {
        log::info("trial {} begins again: {}", number, result.reason);
        result = play(number, alike);
    }
    // A trial that ended in `error` does not count as failed, since an unhealed fault may be the cause.
    const std::string_view verdict = to_string(result.verdict);
    shrink::Trial trial{.number = number, .failed = alike && verdict == "fail", .took = since(began)};
    const std::string& reason = result.reason;
    const std::string outcome = trial.failed        ? "fails"
                                : verdict == "pass" ? "passes"
                                : verdict == "fail" ? "fails in another way: " + reason
                                                    : fmt::format("{}: {}", verdict, reason);
    log::info("trial {}, {} ({}, {}): {}", number, purpose, shrink::describe_size(schedule),
              format_seconds(trial.took), outcome.substr(0, outcome.find('\n')));
    if (trial.failed) {
        trial.ran = shrink::as_it_ran(schedule, dir_of(number));
    } else {
        fs::remove_all(dir_of(number));
    }
    return trial;
}

std::vector<shrink::Trial> ShrinkRun::run(const shrink::Schedule& schedule, int count,
                                          const std::string& purpose) {
    throw_if_stopped(stop_.any);
    write_file(dir_ / trial_config_name,
               shrink::regression_test(saved_, schedule, setup_.settings.duration("action.timeout"), ""));
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), trials_ + 1);
    trials_ += count;
    return map_in_parallel(numbers, [&](int number) { return run_one(schedule, number, purpose); });
}

// Makes the trial's journal, events, histories and logs this directory's own.
void ShrinkRun::show(int trial) const {
    const fs::path copy = dir_ / "trials" / "copy";
    fs::copy(dir_of(trial), copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    for (const fs::path& part : std::vector<fs::path>(fs::directory_iterator(copy), {})) {
        if (fs::is_directory(part)) {
            fs::remove_all(dir_ / part.filename());
        }
        fs::rename(part, dir_ / part.filename());
    }
    rebuild_reports(dir_, program_invocation_name);
}

std::string ShrinkRun::rate() const {
    return fmt::format("{} of {}", best_.failures, counted(best_.runs, "time"));
}

void ShrinkRun::keep(const shrink::BestSchedule& answer) {
    const int shown = std::exchange(best_, answer).exhibit;
    const std::string comment =
        fmt::format("Written by `failover shrink`. It failed {} ({}). Once the cause is gone, it passes.",
                    rate(), failure_.kind);
    replace_file(
        dir_ / saved_config_name,
        shrink::regression_test(saved_, best_.schedule, setup_.settings.duration("action.timeout"), comment));
    if (best_.exhibit != shown) {
        show(best_.exhibit);
    }
    write_record("running");
}

void ShrinkRun::write_record(const std::string& ending) const {
    const auto size = [](const shrink::Schedule& schedule) {
        return Json{{"tasks", schedule.size()}, {"actions", shrink::count_actions(schedule)}};
    };
    const Json record{{"format", shrink_format},
                      {"ending", ending},
                      {"kind", failure_.kind},
                      {"failed_task", failure_.task},
                      {"before", size(failure_.history)},
                      {"after", size(best_.schedule)},
                      {"runs", best_.runs},
                      {"failures", best_.failures},
                      {"trials", trials_},
                      {"took_ms", since(began_).count()}};
    replace_file(dir_ / shrink_record_name, to_text(record, 2) + '\n');
}

std::string ShrinkRun::finish(const std::string& ending) {
    write_record(ending);
    const std::string effort =
        fmt::format("{} in {}{}", counted(trials_, "trial"), format_seconds(since(began_)),
                    ending == "finished" ? "" : " (" + ending + ")");
    std::string text =
        reproduced()
            ? fmt::format("SHRUNK: {}, from {} to {}\n", failure_.kind,
                          shrink::describe_size(failure_.history), shrink::describe_size(best_.schedule))
            : fmt::format("NOT REPRODUCED: no trial ended in {}; this is the failed task as it was\n",
                          failure_.kind);
    for (const Task& task : shrink::tasks_of(best_.schedule)) {
        text += best_.schedule.size() > 1 ? fmt::format("  task {}\n", task.name) : "";
        for (const PlannedAction& action : task.actions) {
            text += fmt::format("    {}\n", describe_plan(action));
        }
    }
    text += reproduced() ? fmt::format("  failed   {}\n", rate()) : "";
    text += fmt::format(
        "  search   {}\n  run      {}\n  test     {}\n  replay   {}\n", effort, dir_.string(),
        (dir_ / saved_config_name).string(),
        ReplayCommand(program_invocation_name, dir_, setup_.context.topology.traits.disposable).start());
    text += reset_.empty() ? "" : "  hosts    as the last trial left them: reset them before other use\n";
    return printable(text);
}

}  // namespace failover
