// How a run ended: the content of result.json, which every report shows, and the command that replays it.
// Plain values.
#pragma once

#include <failover/base/files.hpp>
#include <failover/record/event.hpp>

namespace failover {

// Of one figure, in milliseconds.
struct Spread {
    std::int64_t count = 0;
    std::int64_t p50 = 0;
    std::int64_t p90 = 0;
    std::int64_t max = 0;
};

struct ActionSummary {
    std::int64_t tasks = 0;  // in which an action of this type struck
    std::int64_t planned = 0;
    std::int64_t proven = 0;
    std::int64_t idle = 0;
    std::map<std::string, Spread> times;  // over those tasks; see TaskFigures::times
};

// Of the tasks that share a TaskFinished::group().
struct GroupSummary {
    std::int64_t tasks = 0;
    std::int64_t without_failover = 0;  // that took out a leader, or expected a failover, and saw none
    std::map<std::string, Spread> times;
};

struct RunResult {
    int format = result_format;
    Verdict verdict = Verdict::inconclusive;
    std::string reason;
    Nullable<std::string> kind;
    Json witness;
    std::optional<std::string> violation;
    bool interrupted = false;
    Nullable<std::int64_t> seed;
    Nullable<std::int64_t> client_timeout_ms;
    std::int64_t tasks = 0;
    std::int64_t failed_tasks = 0;
    std::int64_t inconclusive_tasks = 0;
    Nullable<std::int64_t> failed_task;
    Nullable<std::int64_t> replay_from;
    bool between_tasks = false;  // the first failure showed only after `failed_task` had ended
    std::int64_t repeats = 0;
    std::int64_t failed_repeats = 0;
    std::int64_t acknowledged_writes = 0;
    std::int64_t lost_writes = 0;
    std::int64_t stale_reads = 0;
    std::int64_t longest_outage_ms = 0;
    Nullable<std::int64_t> rto_ms;  // the worst of the tasks, or null if none measured it
    Nullable<std::int64_t> rpo_ms;
    std::map<std::string, std::string> labels;
    std::map<std::string, ActionSummary> by_action;
    std::map<std::string, GroupSummary> by_task;
    Json tool_figures = Json::object();  // stored beside the other fields

    void save(const fs::path& run_dir) const;
    // Reads only the fields that say which task failed and how, and the labels. Nothing if the run has left
    // no result. Throws InputError if it is damaged, or of a later version.
    static std::optional<RunResult> load(const fs::path& run_dir);
};

void to_json(Json& json, const RunResult& record);

// The sentences of a finding's witness; none if it is null.
inline Strings witness_lines(const Json& witness) {
    return witness.is_object() ? witness.value("lines", Strings()) : Strings();
}

// The command lines that run a run's tasks again.
class ReplayCommand {
public:
    // `program` is how the user calls failover. Only a disposable cluster is faulted without --yes.
    ReplayCommand(const std::string& program, const fs::path& run_dir, bool disposable);

    // Without a task.
    const std::string& start() const { return start_; }
    std::string of_task(std::int64_t task, std::optional<std::int64_t> from) const;
    // Empty if nothing failed in or after a task.
    std::string of_failure(const RunResult& result) const;

private:
    std::string start_;
};

}  // namespace failover
