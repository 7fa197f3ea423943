#include <failover/base/error.hpp>
#include <failover/report/event_reader.hpp>

namespace failover {

EventReader::EventReader(const fs::path& file) : stream_(file) {
    if (!stream_) {
        throw InputError("cannot read " + file.string());
    }
}

std::optional<Json> EventReader::next() {
    stream_.clear();
    std::string more;
    std::getline(stream_, more);
    line_ += more;
    if (!stream_.good()) {
        return std::nullopt;
    }
    return parse_json(std::exchange(line_, {}), "a line of events.jsonl");
}

}  // namespace failover
