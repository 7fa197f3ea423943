// The resource faults.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Family resource_family();

}  // namespace failover
