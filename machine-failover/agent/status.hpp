// What the agent reports about its node. Thread-safe.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

AgentStatus status_of(const Host& host);
std::vector<FaultInForce> faults_in_force(const Host& host);

}  // namespace failover
