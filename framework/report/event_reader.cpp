#include <failover/base/error.hpp>
#include <failover/core/event_files.hpp>
#include <failover/report/event_reader.hpp>

namespace failover {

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

std::optional<Json> EventReader::next_in_part() {
    std::string text;
    if (!std::getline(stream_, text).good()) {
        // Half a line is read again, since its writer may die and the next one take it back.
        stream_.clear();
        stream_.seekg(offset_);
        return std::nullopt;
    }
    offset_ += std::ssize(text) + 1;
    ++line_;
    return parse_json(text, "a line of events.jsonl");
}

std::optional<Json> EventReader::next() {
    std::optional<Json> event = next_in_part();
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
