// What a plugin includes. It is a shared library with one entry point:
//
//     FAILOVER_PLUGIN(registry) { registry.checkers.add(...); }
//
// The body runs once in each process that reads the configuration, and must start no thread. The library is
// never unloaded.
#pragma once

#include <failover/core/registry.hpp>

// The loader looks for this in the file before it runs any of the plugin's code.
#define FAILOVER_PLUGIN_MARK "a plugin for failover "

#define FAILOVER_PLUGIN(registry)                                                    \
    extern "C" [[gnu::visibility("default")]] const char failover_plugin_version[] = \
        FAILOVER_PLUGIN_MARK FAILOVER_PLUGIN_VERSION;                                \
    extern "C" [[gnu::visibility("default")]] void failover_register_plugin(failover::Registry&(registry))

namespace failover {

inline Setting plugins_setting() {
    return {"plugins", SettingType::list, "", "Shared libraries that add components."};
}

// The files that `plugins` names. It is read apart from the other keys, since plugins declare some of those.
std::vector<fs::path> plugin_files(const Config& config);

}  // namespace failover
