// The network faults.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Family network_family();

}  // namespace failover
