// Where a run keeps what it writes.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

Setting output_dir_setting();

// Makes `out`, which must be new or empty; or without it a new directory in `output_dir`, to which `latest`
// then points. Returns its absolute path. Throws InputError.
fs::path make_run_directory(const fs::path& out, const fs::path& output_dir);

}  // namespace failover
