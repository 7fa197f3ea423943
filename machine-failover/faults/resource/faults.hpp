// The members of the resource family, one file each.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

std::shared_ptr<const Fault> cpu_burn();
std::shared_ptr<const Fault> cpu_throttle();
std::shared_ptr<const Fault> memory_pressure();
std::shared_ptr<const Fault> exhaust_file_descriptors();
std::shared_ptr<const Fault> clock_skew();

}  // namespace failover
