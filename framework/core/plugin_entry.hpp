// A plugin's one entry point, and the number of the interface that it was built against:
//
//     FAILOVER_PLUGIN(registry) { registry.checkers.add(...); }
//
// The body runs once in each process that reads the configuration, and must start no thread. The library is
// never unloaded.
#pragma once

namespace failover {
struct Registry;
}

// It rises when the code of a header in the plugin interface changes. docs/extending.md lists those.
#define FAILOVER_PLUGIN_VERSION "interface 1"

// The loader looks for this in the file before it runs any of the plugin's code.
#define FAILOVER_PLUGIN_MARK "a plugin for failover "

#define FAILOVER_PLUGIN(registry)                                                    \
    extern "C" [[gnu::visibility("default")]] const char failover_plugin_version[] = \
        FAILOVER_PLUGIN_MARK FAILOVER_PLUGIN_VERSION;                                \
    extern "C" [[gnu::visibility("default")]] void failover_register_plugin(failover::Registry&(registry))
