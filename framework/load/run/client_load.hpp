// A campaign's <client> samplers, checked against its system and cluster before anything starts.
#pragma once

#include <failover/core/context.hpp>
#include <failover/load/plan/plan.hpp>
#include <failover/load/run/client_bridge.hpp>

namespace failover::load {

// Makes the clients that the plan's <client> samplers drive; empty if it has none. Notes a server's limit on
// connections that the load may meet. Throws InputError. `context` must outlive the result.
ClientFactory checked_clients(const Context& context, const Plan& plan);

}  // namespace failover::load
