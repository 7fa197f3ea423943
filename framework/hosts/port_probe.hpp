// Whether a TCP port is open, as seen from the controller. Thread-safe.
#pragma once

#include <string>

namespace failover {

// Waits up to a second for each of the host's addresses.
bool accepts_connections(const std::string& host, int port);

}  // namespace failover
