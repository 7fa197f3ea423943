// How a system gets its validators: it supplies a thin Client, and threads, histories and verdicts are
// shared.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// Adds `system`, and for it TITLEDataValidator and TITLEExternalDataValidator.
void register_system(Registry& registry, const System& system);

}  // namespace failover
