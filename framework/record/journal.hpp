// tasks.jsonl: what each task was to do, what it did, and how it ended.
#pragma once

#include <mutex>

#include <failover/base/files.hpp>
#include <failover/core/task.hpp>
#include <failover/record/event.hpp>

namespace failover {

constexpr int journal_format = 1;

// Where one action landed.
struct Placement {
    std::string id;
    Strings nodes;
    Strings roles;  // for each node, its first role or ""
};

// Appends to a journal. Thread-safe. Each record is on disk when its call returns; failures throw.
class Journal {
public:
    explicit Journal(const fs::path& file);

    void planned(const Task& task);
    void injecting(std::int64_t task, const PlannedAction& action, const Placement& placement,
                   Duration offset);
    // `outcome` is an object with `verdict` and `actions`.
    void finished(std::int64_t task, Json outcome);

private:
    void append(std::string_view event, std::int64_t task, Json fields);

    std::mutex mutex_;
    Descriptor file_;
};

struct RecordedTask {
    Task task;
    std::vector<Placement> placements;
    std::string verdict;  // empty if it never finished
    // The first earlier task whose lasting damage may have made this one fail.
    std::optional<std::int64_t> replay_from;
    std::string group;           // see TaskFinished::group(); empty unless its figures are telling
    event::TaskFigures figures;  // without `all`
    std::string violation;       // the kind of its first failure, or empty
    // By the id of each action that was injected: when it began and ended, in epoch milliseconds.
    std::map<std::string, std::pair<Duration, Duration>> periods;
};

// The journal's last line, if that is a whole `finished` record of this task.
std::optional<event::TaskFinished> last_finished_task(const fs::path& file, std::int64_t task);

// In order. A last line that was cut off is left out; any other damage is an InputError that names the line.
std::vector<RecordedTask> read_journal(const fs::path& file);

}  // namespace failover
