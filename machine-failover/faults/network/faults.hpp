// The network faults, each in the file of its name or of its kind.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover::network {

using FaultPointer = std::shared_ptr<const Fault>;

// cuts.cpp
FaultPointer make_partition();
FaultPointer make_network_down();
FaultPointer make_block_port();
FaultPointer make_dns_failure();

FaultPointer make_flap();
FaultPointer make_loss();
FaultPointer make_delay();
FaultPointer make_reorder();
FaultPointer make_duplicate();
FaultPointer make_corrupt();
FaultPointer make_bandwidth();
FaultPointer make_reset();

}  // namespace failover::network
