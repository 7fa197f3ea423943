// The disk faults.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Family disk_family();

}  // namespace failover
