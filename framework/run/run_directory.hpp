// Where a run keeps what it writes.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

// Of the keys that label a run.
constexpr std::string_view label_prefix = "label.";

Declarations output_settings();

// Makes `out`, which must be new or empty; or without it a new directory in `output_dir`, to which `latest`
// then points. Returns its absolute path. Throws InputError.
fs::path make_run_directory(const fs::path& out, const fs::path& output_dir);

// The absolute path of a run that is to be replayed or shrunk. It is resolved first, because `latest` is
// about to point at the new run. Throws InputError unless the directory holds a run that this version can
// read.
fs::path recorded_run(const fs::path& run_dir);

// Removes the run directories in output.dir that ended longer than output.retention ago.
void remove_old_runs(const Settings& settings);

}  // namespace failover
