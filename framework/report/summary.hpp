// A run's result as text that can be pasted into a ticket.
#pragma once

#include <failover/record/result.hpp>

namespace failover {

// "branch=main, build=412".
std::string describe_labels(const std::map<std::string, std::string>& labels);

std::string summary_text(const RunResult& result, const fs::path& run_dir, const ReplayCommand& replay);

}  // namespace failover
