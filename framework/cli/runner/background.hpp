// This user's campaigns that `failover start` began: for each configuration, a link to its latest run.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>
#include <failover/base/text.hpp>

namespace failover {

// Held from looking for a running campaign until the new one is remembered, so that two cannot slip in.
Descriptor lock_background_runs();
void remember_background_run(const fs::path& file, const fs::path& run_dir);
// Empty if there is none.
fs::path background_run_of(const fs::path& file);

// The run directories that `which` stands for: itself, or a configuration's latest. If it is empty, all that
// are running, or failing that the one that began last. Throws InputError if there is none.
std::vector<fs::path> choose_runs(const fs::path& which);

// For `status` and `stop`: `running`, `run`, `file`, `pid`, `page`, `doing`, `faults` in force, and `result`.
Json run_status(const fs::path& run_dir);
std::string status_text(const Json& status);

}  // namespace failover
