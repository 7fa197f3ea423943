// Loads the shared libraries that a configuration names. Call it while the process has one thread.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// Throws InputError, naming the plugin, if one is missing, is built for another version or cannot register.
void load_plugins(Registry& registry, const Config& config);

}  // namespace failover
