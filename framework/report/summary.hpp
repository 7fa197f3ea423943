// A run's result as text that can be pasted into a ticket.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>

namespace failover {

// `result` is the content of result.json. `program` is how the user calls failover.
std::string summary_text(const Json& result, const fs::path& run_dir, const std::string& program, bool lab);

// The command to which `--task T` can be added.
std::string replay_command_line(const std::string& program, const fs::path& run_dir, bool lab);
// The one that runs the result's failure again.
std::string replay_command_line(const Json& result, const fs::path& run_dir, const std::string& program,
                                bool lab);

}  // namespace failover
