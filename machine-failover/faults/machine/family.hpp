// The machine faults.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

Family machine_family();

}  // namespace failover
