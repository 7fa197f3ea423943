// Follows an events.jsonl that may still be growing. Belongs to one thread.
#pragma once

#include <fstream>
#include <optional>

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>

namespace failover {

class EventReader {
public:
    // Throws InputError if the file cannot be opened.
    explicit EventReader(const fs::path& file);

    // Nothing until another whole line has been written. Throws InputError for a line that is not JSON.
    std::optional<Json> next();

private:
    std::ifstream stream_;
    std::string line_;  // as much of the next one as has arrived
};

}  // namespace failover
