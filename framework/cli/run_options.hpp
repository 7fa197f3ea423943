// What the commands that write a run directory have in common.
#pragma once

#include "commands.hpp"

namespace failover {

struct RunOptions {
    Strings overrides;  // -D key=value
    fs::path out;       // --out DIR

    void add_to(CLI::App& command);
    void add_overrides_to(CLI::App& command);
};

Setting output_dir_setting();

// Makes `out`, which must be new or empty; or without it a new directory in `output_dir`, to which `latest`
// then points. Returns its absolute path. Throws InputError.
fs::path make_run_directory(const fs::path& out, const fs::path& output_dir);

}  // namespace failover
