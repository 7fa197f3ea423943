// Carries requests by SSH, over connections that are kept for reuse.
#pragma once

#include <machine-failover/gateway/road.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {

// Connects to nothing yet. `settings` has the gateway's keys, and outlives the road. Throws InputError.
std::unique_ptr<Road> make_ssh_road(const Settings& settings, SshAddress address);

}  // namespace failover
