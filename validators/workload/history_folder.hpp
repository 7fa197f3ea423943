// A run's history/ folder: TASK.jsonl for each task, and an empty TASK.keep beside those that must stay.
#pragma once

#include <failover/base/files.hpp>

namespace failover::workload {

void keep_history(const fs::path& history);

// Removes the oldest histories that need not stay, until those that are left take at most `bytes`.
void prune_histories(const fs::path& folder, std::int64_t bytes);

}  // namespace failover::workload
