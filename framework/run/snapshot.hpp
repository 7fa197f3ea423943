// The effective configuration, saved so that a run can be replayed on another machine.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

constexpr std::string_view saved_config_name = "Failover.xml";

// Writes Failover.xml into `run_dir`, with includes and overrides worked in, and copies the files that it
// names into files/. Secrets stay references: `${env.X}` is not expanded, and secret files are not copied.
void save_config(const Config& config, const Declarations& declarations, const fs::path& run_dir);

}  // namespace failover
