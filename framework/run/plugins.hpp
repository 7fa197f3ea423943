// Loads the shared libraries that add components. Call these while the process has one thread.
#pragma once

#include <failover/core/registry.hpp>
#include <failover/run/built_in_system.hpp>

namespace failover {

// A system that cannot be loaded is only listed, with the reason. If `config` asks for it and it is
// `required`, that is an InputError which says what to install.
void load_systems(Registry& registry, const std::vector<BuiltInSystem>& systems, const Config& config,
                  bool required);

// Loads those that `plugins` names. Throws InputError, naming the plugin, if one is missing, is built for
// another version of the interface or cannot register.
void load_plugins(Registry& registry, const Config& config);

}  // namespace failover
