// The file that `failover init` writes.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// The system's example in one piece, with every other key and action in comments.
std::string starter_file(const Registry& registry, const System& system);

// What must be installed for it to run, in words.
std::string starter_needs(const System& system);

}  // namespace failover
