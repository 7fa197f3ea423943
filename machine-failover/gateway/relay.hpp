// The host's end of a gateway: an agent for the length of one request. The watchdog that it leaves behind
// ends the leases.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// The hidden subcommand `relay ssh "$SSH_CONNECTION"`, `relay salt MINION` or `relay command`. It reads
// requests from standard input and prints the reply to its own.
int relay_main(const Families& families, const Strings& arguments);

}  // namespace failover
