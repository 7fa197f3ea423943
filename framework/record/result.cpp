#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/record/fields.hpp>
#include <failover/record/result.hpp>

namespace failover {

FAILOVER_RECORD(Spread, count, p50, p90, max)

void to_json(Json& json, const ActionSummary& record) {
    json = record.times;
    FAILOVER_FIELDS(FAILOVER_WRITE_FIELD, tasks, planned, proven, idle)
}

void to_json(Json& json, const GroupSummary& record) {
    json = record.times;
    FAILOVER_FIELDS(FAILOVER_WRITE_FIELD, tasks, without_failover)
}

void to_json(Json& json, const RunResult& record) {
    json = record.tool_figures;
    FAILOVER_FIELDS(FAILOVER_WRITE_FIELD, format, verdict, reason, kind, witness, violation, interrupted,
                    seed, client_timeout_ms, tasks, failed_tasks, inconclusive_tasks, failed_task,
                    replay_from, between_tasks, repeats, failed_repeats, acknowledged_writes, lost_writes,
                    stale_reads, longest_outage_ms, rto_ms, rpo_ms, labels, by_action, by_task)
}

void RunResult::save(const fs::path& run_dir) const {
    replace_file(run_dir / "result.json", to_text(*this, 2) + '\n');
}

std::optional<RunResult> RunResult::load(const fs::path& run_dir) {
    const std::string file = run_dir / "result.json";
    if (!fs::exists(file)) {
        return std::nullopt;
    }
    try {
        const Json json = parse_json(read_file(file), file);
        RunResult record;
        if (read_field(json, "format", record.format); record.format > result_format) {
            throw InputError(
                fmt::format("{}: format {} needs a later version of failover", file, record.format));
        }
        FAILOVER_FIELDS(FAILOVER_READ_FIELD, verdict, kind, failed_tasks, failed_task, replay_from, labels)
        record.between_tasks = json.value("between_tasks", record.failed_task && record.failed_tasks == 0);
        return record;
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is damaged: {}", file, error.what()));
    }
}

ReplayCommand::ReplayCommand(const std::string& program, const fs::path& run_dir, bool disposable)
    : start_(fmt::format("{} replay {}{}", shell_quote(program), shell_quote(run_dir.string()),
                         disposable ? "" : " --yes")) {}

std::string ReplayCommand::of_task(std::int64_t task, std::optional<std::int64_t> from) const {
    return fmt::format("{}{} --task {}", start_, from ? fmt::format(" --from {}", *from) : "", task);
}

std::string ReplayCommand::of_failure(const RunResult& result) const {
    if (!result.failed_task) {
        return {};
    }
    return result.between_tasks || result.replay_from ? of_task(*result.failed_task, result.replay_from)
                                                      : start_;
}

}  // namespace failover
