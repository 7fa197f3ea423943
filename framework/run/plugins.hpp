// Loads the shared libraries that add components. Call these while the process has one thread.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// Loads the built-in systems. Each is a plugin of its own, so that the program needs no system's client
// library in order to start. One that cannot be loaded is left out, unless `config` asks for it: that is an
// InputError which says what to install.
void load_systems(Registry& registry, const Config& config);

// Loads those that `plugins` names. Throws InputError, naming the plugin, if one is missing, is built for
// another version of the interface or cannot register.
void load_plugins(Registry& registry, const Config& config);

}  // namespace failover
