// A run's result as text that can be pasted into a ticket.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>

namespace failover {

// `result` is the content of result.json. `program` is how the user calls failover.
std::string summary_text(const Json& result, const fs::path& run_dir, const std::string& program, bool lab);

}  // namespace failover
