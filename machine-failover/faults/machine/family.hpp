// The machine faults.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Family machine_family();

}  // namespace failover
