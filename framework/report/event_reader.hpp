// Follows an events.jsonl that may still be growing, and its further parts. Belongs to one thread.
#pragma once

#include <fstream>
#include <optional>

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>

namespace failover {

class EventReader {
public:
    // Begins with that part. Throws InputError if it cannot be opened.
    explicit EventReader(fs::path file, int part = 0);

    // Nothing until another whole line has been written. Throws InputError for a line that is not JSON.
    std::optional<Json> next();

    // Where the last line was read.
    int part() const { return part_; }
    std::int64_t line() const { return line_; }

private:
    void open(int part);
    std::optional<Json> next_in_part();

    fs::path first_;
    int part_ = 0;
    std::int64_t line_ = 0;
    std::streamoff offset_ = 0;  // after the last whole line
    std::ifstream stream_;
};

}  // namespace failover
