// The systems that come with the program. Each is a plugin that the program carries as data, so that it needs
// no system's client library in order to start, and still works wherever it is copied.
#pragma once

#include <string_view>
#include <vector>

namespace failover {

struct BuiltInSystem {
    std::string_view name;
    std::string_view packages;  // Debian's, that hold its client library
    std::string_view module;    // the shared library's bytes; empty if this build left it out
};

// framework/cmake/systems.cmake writes the definition.
std::vector<BuiltInSystem> built_in_systems();

}  // namespace failover
