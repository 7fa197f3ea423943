// Follows an events.jsonl that may still be growing, and its further parts. Belongs to one thread.
#pragma once

#include <fstream>
#include <optional>

#include <failover/base/files.hpp>
#include <failover/record/event.hpp>

namespace failover {

// Throws InputError if a later version laid out this run directory, and so wrote its configuration.
void require_known_layout(const fs::path& run_dir);

class EventReader {
public:
    // Begins with that part. Throws InputError if it cannot be opened.
    explicit EventReader(fs::path file, int part = 0);

    // Nothing until another whole line has been written. Throws InputError or Json::exception for a damaged
    // line.
    std::optional<Event> next();

    // Where the last line was read.
    int part() const { return part_; }
    std::int64_t line() const { return line_; }

private:
    void open(int part);
    std::optional<Event> next_in_part();

    fs::path first_;
    int part_ = 0;
    std::int64_t line_ = 0;
    std::streamoff offset_ = 0;  // after the last whole line
    std::ifstream stream_;
};

}  // namespace failover
