// A run's result as text that can be pasted into a ticket.
#pragma once

#include <failover/record/result.hpp>

namespace failover {

std::string summary_text(const RunResult& result, const fs::path& run_dir, const ReplayCommand& replay);

}  // namespace failover
