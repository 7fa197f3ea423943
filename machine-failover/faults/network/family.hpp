// The network faults.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

Family network_family();

}  // namespace failover
