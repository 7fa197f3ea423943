#include <fmt/core.h>
#include <malloc.h>

#include <failover/base/error.hpp>
#include <failover/core/event_files.hpp>
#include <failover/core/events.hpp>
#include <failover/page/run_reader.hpp>

namespace failover {
namespace {

constexpr std::string_view checkpoint_name = "events.checkpoint.json";
constexpr int checkpoint_format = 1;
constexpr std::streamoff longest_journal_record = 16 << 20;

// Null or discarded unless it is whole.
Json last_journal_record(const fs::path& run_dir) {
    std::ifstream journal(run_dir / "tasks.jsonl", std::ios::ate);
    journal.seekg(std::max<std::streamoff>(0, std::streamoff(journal.tellg()) - longest_journal_record));
    std::string last;
    for (std::string line; std::getline(journal, line);) {
        last = std::move(line);
    }
    return Json::parse(last, nullptr, false);
}

}  // namespace

RunReader::RunReader(fs::path run_dir)
    : run_dir_(std::move(run_dir)), reader_(run_dir_ / "events.jsonl", restore()) {}

int RunReader::restore() {
    if (!fs::is_regular_file(run_dir_ / "events.jsonl")) {
        throw InputError(run_dir_.string() + " is not a run directory: it has no events.jsonl");
    }
    const std::string file = run_dir_ / checkpoint_name;
    if (!fs::exists(file)) {
        return 0;
    }
    try {
        const Json saved = parse_json(read_file(file, std::size_t{1} << 28), file);
        if (saved.at("format") != checkpoint_format) {
            throw InputError(file + " needs another version of failover");
        }
        saved.at("tally").get_to(tally_);
        saved.at("chronicle").get_to(chronicle_);
        finished_ = saved.at("finished");
        return saved.at("part");
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is damaged: {}", file, error.what()));
    }
}

void RunReader::fold(const Json& event) {
    if (event.at("event") == "run_started" && event.at("format") != events_format) {
        throw InputError(fmt::format("format {} needs another version of failover; this one reads {}",
                                     to_text(event.at("format")), events_format));
    }
    finished_ = finished_ || event.at("event") == "run_finished";
    tally_.add(event);
    chronicle_.add(event);
}

std::optional<Json> RunReader::next() {
    const auto unreadable = [&](const std::exception& error) {
        return InputError(fmt::format("{}:{}: {}", event_part(run_dir_ / "events.jsonl", part()).string(),
                                      reader_.line(), error.what()));
    };
    try {
        std::optional<Json> event = reader_.next();
        if (event && part() > 0 && reader_.line() == 1) {
            checkpoint_ = {{"format", checkpoint_format},
                           {"part", part()},
                           {"finished", finished_},
                           {"tally", tally_},
                           {"chronicle", chronicle_}};
        }
        if (event) {
            fold(*event);
        }
        return event;
    } catch (const Json::exception& error) {
        throw unreadable(error);
    } catch (const InputError& error) {
        throw unreadable(error);
    }
}

std::optional<Json> RunReader::next_of_ended() {
    if (std::optional<Json> event = next()) {
        return event;
    }
    const Json& episode = chronicle_.episode();
    if (!episode.contains("task") || episode.contains("verdict")) {
        return std::nullopt;
    }
    Json record = last_journal_record(run_dir_);
    if (!record.is_object() || record["event"] != "finished" || record["timestamp"] != episode["task"]) {
        return std::nullopt;
    }
    record.update({{"event", "task_finished"}, {"task", episode["task"]}, {"time", chronicle_.latest()}});
    fold(record);
    return record;
}

void RunReader::compact(int still_needed) {
    if (checkpoint_.is_null()) {
        return;
    }
    replace_file(run_dir_ / checkpoint_name, to_text(checkpoint_));
    // The first part always stays, since it tells how the run began.
    const int keep_from = std::min(still_needed, checkpoint_["part"].get<int>() - (event_parts_kept - 2));
    checkpoint_ = nullptr;
    // It unpacked every row for a moment, and the allocator would hold on to that room.
    malloc_trim(0);
    while (removed_ + 1 < keep_from) {
        fs::remove(event_part(run_dir_ / "events.jsonl", ++removed_));
    }
}

Json RunReader::final_result() const {
    Json result = tally_.result();
    // A run that was killed before its first event has nothing by which a Tally could tell.
    result["interrupted"] = result.at("interrupted") || !finished_;
    return result;
}

Json RunReader::result_so_far() const {
    Json result = tally_.result();
    result["interrupted"] = false;
    return result;
}

}  // namespace failover
