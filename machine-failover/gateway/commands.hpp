// How the gateway joins the machine-failover program.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// No faults: the gateway's keys, and the hidden subcommands `relay` and `gateway`.
Family gateway_family();

// `serve`, for a gateway's file. It heals nothing on its way out: the hosts' leases do that.
void serve_gateway(const Host& host, const std::stop_token& stop);
// `heal`, for a gateway's file. Says what became of each fault on standard output, and returns false if any
// may be left.
bool heal_through_gateway(const Host& host);

}  // namespace failover
