#include <fmt/core.h>
#include <malloc.h>

#include <failover/base/error.hpp>
#include <failover/core/events.hpp>
#include <failover/record/event_files.hpp>
#include <failover/record/journal.hpp>
#include <failover/report/page/run_reader.hpp>

namespace failover {
namespace {

constexpr std::string_view checkpoint_name = "events.checkpoint.json";
constexpr int checkpoint_format = 1;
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
        saved.at("chronicle").get_to(page_);
        finished_ = saved.at("finished");
        return saved.at("part");
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is damaged: {}", file, error.what()));
    }
}

void RunReader::fold(const Event& event) {
    if (const auto* start = event.as<event::RunStarted>(); start && start->format != events_format) {
        throw InputError(fmt::format("format {} needs another version of failover; this one reads {}",
                                     start->format, events_format));
    }
    finished_ = finished_ || event.as<event::RunFinished>();
    tally_.add(event);
    page_.add(event);
}

std::optional<Event> RunReader::next() {
    const auto unreadable = [&](const std::exception& error) {
        return InputError(fmt::format("{}:{}: {}", event_part(run_dir_ / "events.jsonl", part()).string(),
                                      reader_.line(), error.what()));
    };
    try {
        std::optional<Event> event = reader_.next();
        if (event && part() > 0 && reader_.line() == 1) {
            checkpoint_ = {{"format", checkpoint_format},
                           {"part", part()},
                           {"finished", finished_},
                           {"tally", tally_},
                           {"chronicle", page_}};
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

std::optional<Event> RunReader::next_of_ended() {
    if (std::optional<Event> event = next()) {
        return event;
    }
    const Json& episode = page_.episode();
    if (!episode.contains("task") || episode.contains("verdict")) {
        return std::nullopt;
    }
    const auto finished = last_finished_task(run_dir_ / "tasks.jsonl", episode["task"]);
    if (!finished) {
        return std::nullopt;
    }
    Event event{page_.latest(), *finished};
    fold(event);
    return event;
}

void RunReader::compact(int still_needed) {
    if (checkpoint_.is_null()) {
        return;
    }
    replace_file(run_dir_ / checkpoint_name, to_text(checkpoint_));
    // The first part always stays, since it tells how the run began.
    const int keep_from = std::min(still_needed, checkpoint_["part"].get<int>() - (event_parts_kept - 2));
    checkpoint_ = nullptr;
    // Saving unpacked every row for a moment, and the allocator would otherwise keep that memory.
    malloc_trim(0);
    while (removed_ + 1 < keep_from) {
        fs::remove(event_part(run_dir_ / "events.jsonl", ++removed_));
    }
}

RunResult RunReader::final_result() const {
    RunResult result = tally_.result();
    // A run that was killed before its first event has nothing by which a RunTally could tell.
    result.interrupted = result.interrupted || !finished_;
    return result;
}

RunResult RunReader::result_so_far() const {
    RunResult result = tally_.result();
    result.interrupted = false;
    return result;
}

}  // namespace failover
