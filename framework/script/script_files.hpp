// The files that a shell command names. Thread-safe. A command here is one whose `${env.X}` is
// not expanded yet, and `directory` is what script_directory() gives.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// `text` as a plan or a saved configuration holds it: `${conf.dir}/FILE` counts from $FAILOVER_SCRIPT_DIR, so
// that a replay runs the copy in the run directory.
std::string portable_command(const Config& config, std::string_view text, const Origin& origin,
                             const fs::path& directory);

// The existing files that it names by a relative path or from $FAILOVER_SCRIPT_DIR.
std::vector<fs::path> files_in_command(std::string_view command, const fs::path& directory);

// Why `file` cannot be started, or empty. The shell's own words for this mislead.
std::string flaw_in_program(const fs::path& file);
// The same for the scripts that a command names.
std::string flaw_in_command(std::string_view command, const fs::path& directory);

}  // namespace failover
