
#include <fmt/core.h>

#include <failover/policies/policies.hpp>
#include <failover/record/result.hpp>
#include <failover/shrink/failure.hpp>

namespace failover::shrink {
namespace {

void add_landings(Round& round, const RecordedTask& record) {
    for (Step& step : round.steps) {
        const auto placement = std::ranges::find(record.placements, step.plan.id, &Placement::id);
        const auto period = record.periods.find(step.plan.id);
        step.landed = {};
        if (placement != record.placements.end() && period != record.periods.end()) {
            step.landed = *placement;
            std::tie(step.began, step.ended) = period->second;
        }
    }
}

}  // namespace

Failure read_failure(const fs::path& run_dir, std::optional<std::int64_t> task, const Topology& topology,
                     bool by_name) {
    const std::vector<RecordedTask> records = read_journal(run_dir / "tasks.jsonl");
    const RunResult result = RunResult::load(run_dir).value_or(RunResult());
    Failure failure;
    for (const RecordedTask& record : records) {
        // A failure between tasks is in no task's record.
        const bool failed_after =
            result.verdict == Verdict::fail && result.failed_task.value_or(0) == record.task.timestamp;
        const std::string violation =
            failed_after && record.violation.empty() ? result.kind.value_or("") : record.violation;
        Round& round = failure.history.emplace_back(Round{record.task.name});
        for (PlannedAction& action : retargeted(record, topology, by_name).actions) {
            round.steps.push_back({.plan = std::move(action), .by_name = by_name});
        }
        add_landings(round, record);
        if (task ? record.task.timestamp == task : !violation.empty()) {
            failure.kind = violation;
            failure.task = record.task.timestamp;
            failure.between_tasks = record.verdict != "fail";
            break;
        }
        if (!violation.empty()) {
            failure.history.pop_back();
        }
    }
    if (failure.kind.empty()) {
        throw InputError(
            !task ? fmt::format("no task of {} failed, so there is nothing to shrink", run_dir.string())
            : failure.task == 0 ? fmt::format("--task: the journal has no task {}", *task)
                                : fmt::format("--task: task {} did not fail", *task));
    }
    return failure;
}

Schedule as_it_ran(Schedule planned, const fs::path& run_dir) {
    const std::vector<RecordedTask> records = read_journal(run_dir / "tasks.jsonl");

    planned.resize(std::min(planned.size(), records.size()));
    for (std::size_t index = 0; index < planned.size(); ++index) {
        add_landings(planned[index], records[index]);
    }
    return planned;
}

}  // namespace failover::shrink
