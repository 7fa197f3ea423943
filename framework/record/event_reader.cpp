#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/record/event_files.hpp>
#include <failover/record/event_reader.hpp>

namespace failover {

void require_known_layout(const fs::path& run_dir) {
    const fs::path events = run_dir / "events.jsonl";
    std::string first;
    std::getline(std::ifstream(events), first);
    // A replay needs no events, so they may be missing or damaged.
    if (const double format = event::format_of(Json::parse(first, nullptr, false)); format > events_format) {
        throw InputError(
            fmt::format("{}: format {} needs a later version of failover", events.string(), format));
    }
}

EventReader::EventReader(fs::path file, int part) : first_(std::move(file)) {
    open(part);
}

void EventReader::open(int part) {
    stream_ = std::ifstream(event_part(first_, part));
    if (!stream_) {
        throw InputError("cannot read " + event_part(first_, part).string());
    }
    part_ = part;
    line_ = 0;
    offset_ = 0;
}

std::optional<Event> EventReader::next_in_part() {
    std::string text;
    if (!std::getline(stream_, text).good()) {
        // Half a line is read again, since its writer may die and the next one take it back.
        stream_.clear();
        stream_.seekg(offset_);
        return std::nullopt;
    }
    offset_ += std::ssize(text) + 1;
    ++line_;
    return parse_json(text, "a line of events.jsonl").get<Event>();
}

std::optional<Event> EventReader::next() {
    std::optional<Event> event = next_in_part();
    while (!event && fs::exists(event_part(first_, part_ + 1))) {
        // This part may have grown between the two looks.
        event = next_in_part();
        if (!event) {
            open(part_ + 1);
            event = next_in_part();
        }
    }
    return event;
}

}  // namespace failover
