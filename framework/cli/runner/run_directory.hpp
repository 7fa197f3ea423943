// Where a run keeps what it writes.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

Declarations output_settings();

// Makes `out`, which must be new or empty; or without it a new directory in `output_dir`, to which `latest`
// then points. Returns its absolute path. Throws InputError.
fs::path make_run_directory(const fs::path& out, const fs::path& output_dir);

// Removes the run directories in output.dir that ended longer than output.retention ago.
void remove_old_runs(const Settings& settings);

}  // namespace failover
