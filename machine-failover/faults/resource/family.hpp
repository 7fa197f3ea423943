// The resource faults.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

Family resource_family();

}  // namespace failover
