// On which nodes a fault keeps the service from serving. Thread-safe.
#pragma once

#include <failover/core/action.hpp>
#include <machine-failover/protocol/catalog.hpp>

namespace failover {

// `parameters` are the call's, with node names in `peers`.
Strings nodes_disabled_by(const FaultType& fault, const ActionCall& call, FaultParameters parameters);

}  // namespace failover
