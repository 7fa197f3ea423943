// Whether this kernel and these privileges allow the network faults. Each function returns why not, or an
// empty string. They only ask the kernel, and change nothing. Thread-safe.
#pragma once

#include <string>

namespace failover::network {

// nftables, and raw sockets for the probes.
std::string table_obstacle();
// The same, and NFQUEUE.
std::string queue_obstacle();
// Destroying sockets.
std::string reset_obstacle();

}  // namespace failover::network
