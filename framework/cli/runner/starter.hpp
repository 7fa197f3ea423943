// The file that `failover init` writes.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// The system's example in one piece, with every other key and action in comments.
std::string starter_file(const Registry& registry, const System& system);

}  // namespace failover
