// Log files that cannot grow without end. One thread at a time writes to a log.
#pragma once

#include <failover/base/files.hpp>

namespace failover {

// Appends `bytes`, first moving the file to PATH.1 if they would take it past `limit`. Returns false if they
// could not be written: a full disk must not stop the caller.
bool append_to_log(const fs::path& path, std::string_view bytes, std::int64_t limit, mode_t mode);

}  // namespace failover
