// The process faults.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Family process_family();

}  // namespace failover
