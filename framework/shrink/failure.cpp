#include <fstream>

#include <fmt/core.h>

#include <failover/policies/policies.hpp>
#include <failover/shrink/failure.hpp>

namespace failover::shrink {
namespace {

struct Outcome {
    std::string violation;                                         // the kind of the first, if any
    std::map<std::string, std::pair<Duration, Duration>> periods;  // by action
};

// By task. read_journal() has vouched for the lines, but keeps less of them.
std::map<std::int64_t, Outcome> read_outcomes(const fs::path& journal) {
    std::map<std::int64_t, Outcome> outcomes;
    std::ifstream lines(journal);
    for (std::string line; std::getline(lines, line);) {
        const Json record = Json::parse(line, nullptr, false);
        if (!record.is_object() || record.value("event", "") != "finished") {
            continue;
        }
        Outcome& outcome = outcomes[record.at("timestamp")];
        for (const Json& finding : record.value("findings", Json::array())) {
            if (finding.at("verdict") == "fail" && outcome.violation.empty()) {
                outcome.violation = finding.at("kind");
            }
        }
        for (const Json& action : record.value("actions", Json::array())) {
            if (action.contains("began")) {
                outcome.periods[action.at("id")] = {Duration(action["began"]), Duration(action.at("ended"))};
            }
        }
    }
    return outcomes;
}

void add_landings(Round& round, const RecordedTask& record, const Outcome& outcome) {
    for (Step& step : round.steps) {
        const auto placement = std::ranges::find(record.placements, step.plan.id, &Placement::id);
        const auto period = outcome.periods.find(step.plan.id);
        step.landed = {};
        if (placement != record.placements.end() && period != outcome.periods.end()) {
            step.landed = *placement;
            std::tie(step.began, step.ended) = period->second;
        }
    }
}

// What goes wrong between tasks is in no task's record.
void add_failure_between_tasks(std::map<std::int64_t, Outcome>& outcomes, const fs::path& file) {
    if (!fs::exists(file)) {
        return;
    }
    const Json result = parse_json(read_file(file), file.string());
    if (const int format = result.value("format", result_format); format > result_format) {
        throw InputError(
            fmt::format("{}: format {} needs a later version of failover", file.string(), format));
    }
    if (result.value("verdict", "") == "fail" && result.value("failed_task", Json()).is_number()) {
        std::string& violation = outcomes[result["failed_task"]].violation;
        violation = violation.empty() ? result.at("kind").get<std::string>() : violation;
    }
}

}  // namespace

Failure read_failure(const fs::path& run_dir, std::optional<std::int64_t> task, const Topology& topology,
                     bool by_name) {
    const std::vector<RecordedTask> records = read_journal(run_dir / "tasks.jsonl");
    std::map<std::int64_t, Outcome> outcomes;
    try {
        outcomes = read_outcomes(run_dir / "tasks.jsonl");
        add_failure_between_tasks(outcomes, run_dir / "result.json");
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is damaged: {}", run_dir.string(), error.what()));
    }
    Failure failure;
    for (const RecordedTask& record : records) {
        const Outcome& outcome = outcomes[record.task.timestamp];
        Round& round = failure.history.emplace_back(Round{record.task.name});
        for (PlannedAction& action : retargeted(record, topology, by_name).actions) {
            round.steps.push_back({.plan = std::move(action), .by_name = by_name});
        }
        add_landings(round, record, outcome);
        if (task ? record.task.timestamp == task : !outcome.violation.empty()) {
            failure.kind = outcome.violation;
            failure.task = record.task.timestamp;
            failure.between_tasks = record.verdict != "fail";
            break;
        }
        if (!outcome.violation.empty()) {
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
    std::map<std::int64_t, Outcome> outcomes = read_outcomes(run_dir / "tasks.jsonl");
    planned.resize(std::min(planned.size(), records.size()));
    for (std::size_t index = 0; index < planned.size(); ++index) {
        add_landings(planned[index], records[index], outcomes[records[index].task.timestamp]);
    }
    return planned;
}

}  // namespace failover::shrink
