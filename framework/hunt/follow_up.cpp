#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/hunt/fault_tasks.hpp>
#include <failover/hunt/follow_up.hpp>
#include <failover/record/journal.hpp>
#include <failover/report/narration.hpp>
#include <failover/run/snapshot.hpp>

namespace failover::hunt {

FollowUp::FollowUp(const TrialFiles& files, Find find, std::string name, Strings overrides,
                   Duration full_recovery)
    : files_(files),
      find_(std::move(find)),
      name_(std::move(name)),
      overrides_(std::move(overrides)),
      full_recovery_(full_recovery),
      step_(find_.depends_on_time() ? Step::confirm : Step::without_faults) {}

std::optional<LabJob> FollowUp::next(Duration budget) {
    switch (std::exchange(step_, Step::done)) {
        case Step::without_faults:
            return without_faults();
        case Step::confirm:
            return confirm();
        case Step::shrink:
            return shrink(budget);
        default:
            return std::nullopt;
    }
}

void FollowUp::adopt_schedule(const fs::path& dir, int failures, int runs) {
    std::vector<PlannedAction> actions;
    for (const RecordedTask& record : read_journal(dir / "tasks.jsonl")) {
        actions.insert(actions.end(), record.task.actions.begin(), record.task.actions.end());
    }
    find_.confirmed = true;
    find_.shrunk.emplace(dir);
    find_.rate = fmt::format("{} of {}", failures, runs);
    find_.only_passed = failures == 0;
    find_.faults = families_of(actions);
    std::ranges::transform(actions, std::back_inserter(find_.schedule), describe_plan);
    log::info("{} fails again on a fresh lab, with {}", find_.kind,
              find_.faults.empty() ? "no fault at all" : counted(std::ssize(actions), "action"));
}

// Shrinking always leaves one action, which would then be taken for the cause.
LabJob FollowUp::without_faults() {
    const std::string name = name_ + "-no-fault";
    LabJob job = files_.job(name, {calm_task(8s)}, overrides_);
    job.on_end = [this, name](int /*status*/) {
        const RunAccount account = RunAccount::of(files_.dir_of(name));
        const bool failed = account.failed() && std::ranges::find_first_of(account.failures, find_.kinds) !=
                                                    account.failures.end();
        files_.tidy(name, failed);
        if (failed) {
            adopt_schedule(files_.dir_of(name), 1, 1);
        } else {
            step_ = Step::shrink;
        }
    };
    return job;
}

// Trials give a cluster less time to recover than the file does. Here it gets all of that time.
LabJob FollowUp::confirm() {
    constexpr int most_tries = 2;
    const std::string name = name_ + "-again";
    LabJob job = files_.command(name, {"run", fs::path(find_.run) / saved_config_name, "-D", "http.port=-1",
                                       "-D", "recovery.timeout=" + format_duration(full_recovery_)});
    job.on_end = [this, name](int /*status*/) {
        const RunAccount account = RunAccount::of(files_.dir_of(name));
        find_.confirmed = account.failed() && contains(account.failures, find_.kind);
        const bool was_judged =
            account.failed() || (account.result.verdict == Verdict::pass && !account.result.interrupted);
        find_.retried = find_.retried || was_judged;
        if (was_judged) {
            log::info("{} {} on a fresh lab", find_.kind, find_.confirmed ? "is confirmed" : "did not show");
        } else {
            log::warning("{} got no verdict on a fresh lab: {}", find_.kind,
                         printable(files_.reason_of(name, account)));
        }
        files_.tidy(name, false);
        step_ = find_.confirmed                       ? Step::shrink
                : ++confirmations_tried_ < most_tries ? Step::confirm
                                                      : Step::done;
    };
    return job;
}

LabJob FollowUp::shrink(Duration budget) {
    const std::string name = name_ + "-shrunk";
    LabJob job = files_.command(
        name, {"shrink", find_.run, "--budget", format_duration(std::max<Duration>(budget, 1s)), "--jobs",
               "1", "--times", "3"});
    job.on_end = [this, name](int /*status*/) {
        const fs::path file = files_.dir_of(name) / "shrink.json";
        const Json record = fs::exists(file) ? parse_json(read_file(file), file.string()) : Json::object();
        const int failures = record.value("failures", 0);
        // A schedule that has failed may still pass each of the few runs that measure it.
        const bool reproduced = failures > 0 || fs::exists(files_.dir_of(name) / "report.html");
        files_.tidy(name, reproduced);
        if (reproduced) {
            adopt_schedule(files_.dir_of(name), failures, record.value("runs", 0));
        } else {
            log::info("{} did not show again while it was being shrunk", find_.kind);
        }
    };
    return job;
}

}  // namespace failover::hunt
