#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/base/settings.hpp>
#include <failover/record/journal.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_journal = std::size_t{1} << 30;
constexpr std::size_t longest_journal_line = std::size_t{64} << 20;

// Nothing for a line that may have been cut off, and is no JSON.
std::optional<Json> parse_record(const std::string& line, bool may_be_cut_off) {
    if (line.size() >= longest_journal_line) {
        throw InputError(fmt::format("a line must be shorter than {} MiB", longest_journal_line >> 20));
    }
    try {
        return parse_json(line, "this line");
    } catch (const InputError&) {
        if (may_be_cut_off) {
            return std::nullopt;
        }
        throw;
    }
}

void add_outcome(RecordedTask& task, const event::TaskFinished& finished) {
    // A violation is worth replaying even if an error outranked it.
    const Finding* const violation = finished.first(Verdict::fail);
    task.verdict = to_string(violation != nullptr ? Verdict::fail : finished.verdict);
    task.violation = violation != nullptr ? violation->kind : "";
    task.replay_from = finished.replay_from;
    task.group = finished.is_telling() ? finished.group() : "";
    task.figures = finished.figures;
    task.figures.all = Json::object();
    for (const event::ActionRecord& action : finished.actions) {
        if (action.began && action.ended) {
            task.periods[action.id] = {Duration(*action.began), Duration(*action.ended)};
        }
    }
}

void add_record(std::vector<RecordedTask>& tasks, const Json& record) {
    if (const double format = record.value("format", 0.0); format > journal_format) {
        throw InputError(fmt::format("format {} needs a later version of failover", format));
    }
    const std::string event = record.at("event");
    if (!record.at("timestamp").is_number_integer()) {
        throw InputError("the timestamp is not a whole number");
    }
    const std::int64_t timestamp = record.at("timestamp");
    if (event == "planned") {
        tasks.push_back({{timestamp, record.value("name", ""), record.at("actions"),
                          record.value("expect", "") == "failover"}});
    } else if (tasks.empty() || tasks.back().task.timestamp != timestamp) {
        throw InputError(fmt::format("task {} is not the one that was last planned", timestamp));
    } else if (event == "injecting") {
        const Placement placement{record.at("id"), record.at("nodes"), record.at("roles")};
        if (placement.nodes.size() != placement.roles.size()) {
            throw InputError("nodes and roles differ in number");
        }
        tasks.back().placements.push_back(placement);
    } else if (event == "finished") {
        add_outcome(tasks.back(), record);
    }
}

}  // namespace

Journal::Journal(const fs::path& file) : file_(open_file(file, O_WRONLY | O_CREAT | O_APPEND)) {
    // Without this a crash could lose the file's name, and with it every synced record.
    check_errno(fsync(open_file(fs::absolute(file).parent_path(), O_RDONLY).get()), "sync the run directory");
}

void Journal::planned(const Task& task) {
    Json fields{{"format", journal_format}, {"name", task.name}, {"actions", task.actions}};
    if (task.expects_failover) {
        fields["expect"] = "failover";
    }
    append("planned", task.timestamp, std::move(fields));
}

void Journal::injecting(std::int64_t task, const PlannedAction& action, const Placement& placement,
                        Duration offset) {
    append("injecting", task,
           {{"id", action.id},
            {"type", action.type},
            {"target", action.target},
            {"nodes", placement.nodes},
            {"roles", placement.roles},
            {"offset_ms", offset.count()}});
}

void Journal::finished(std::int64_t task, Json outcome) {
    outcome.erase("task");
    append("finished", task, std::move(outcome));
}

void Journal::append(std::string_view event, std::int64_t task, Json fields) {
    fields["event"] = event;
    fields["timestamp"] = task;
    try {
        const std::scoped_lock lock(mutex_);
        write_all(file_.get(), to_text(fields) + '\n');
        check_errno(fdatasync(file_.get()), "sync");
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), "cannot write tasks.jsonl");
    }
}

std::optional<event::TaskFinished> last_finished_task(const fs::path& file, std::int64_t task) {
    constexpr std::streamoff longest_record = 16 << 20;
    std::ifstream journal(file, std::ios::ate);
    journal.seekg(std::max<std::streamoff>(0, std::streamoff(journal.tellg()) - longest_record));
    std::string last;
    for (std::string line; std::getline(journal, line);) {
        last = std::move(line);
    }
    Json record = Json::parse(last, nullptr, false);
    if (!record.is_object() || record["event"] != "finished" || record["timestamp"] != task) {
        return std::nullopt;
    }
    record["task"] = task;
    return record.get<event::TaskFinished>();
}

std::vector<RecordedTask> read_journal(const fs::path& file) {
    std::istringstream lines(read_input(file, largest_journal));
    std::vector<RecordedTask> tasks;
    Origin origin{file};
    for (std::string line; std::getline(lines, line);) {
        ++origin.line;
        if (trim(line).empty()) {
            continue;
        }
        try {
            if (const std::optional<Json> record = parse_record(line, lines.eof() && !tasks.empty())) {
                add_record(tasks, *record);
            }
        } catch (const InputError& error) {
            origin.reject(error.what());
        } catch (const Json::exception& error) {
            origin.reject(fmt::format("not a task record: {}", error.what()));
        }
    }
    return tasks;
}

}  // namespace failover
