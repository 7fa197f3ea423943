// The process faults.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

Family process_family();

}  // namespace failover
