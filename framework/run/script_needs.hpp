// What a campaign's scripts need if they are to run elsewhere. Thread-safe.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

bool is_command_attribute(const Element& element, const std::string& name);

// The files that a command, script.file.name or script.files names; or nothing if there is no script at all.
// Throws InputError.
std::optional<std::vector<fs::path>> script_needs(const Config& config, const Declarations& declarations);

}  // namespace failover
