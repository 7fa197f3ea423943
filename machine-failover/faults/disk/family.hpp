// The disk faults.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

Family disk_family();

}  // namespace failover
