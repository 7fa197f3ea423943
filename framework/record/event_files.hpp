// A long run's events go on in further files: events.jsonl, events.1.jsonl, events.2.jsonl... A part is
// complete once the next exists.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>

namespace failover {

// How many parts share events.max.size.
constexpr int event_parts_kept = 8;

// `first` is the path of events.jsonl, which is part 0.
inline fs::path event_part(fs::path first, int part) {
    return part == 0 ? first : first.replace_extension(std::to_string(part) + ".jsonl");
}

// Parts between the first and the last may have been removed.
inline int last_event_part(const fs::path& first) {
    int last = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(first).parent_path())) {
        const std::string number = entry.path().stem().extension().string();
        const int part = number.empty() ? 0 : parse_number<int>(number.substr(1)).value_or(0);
        if (entry.path().filename() == event_part(first, part).filename()) {
            last = std::max(last, part);
        }
    }
    return last;
}

}  // namespace failover
