// A <cluster> of real hosts: its nodes and services, and the road to each node's agent.
#pragma once

#include <failover/agent_client/client.hpp>
#include <failover/base/config.hpp>
#include <failover/core/topology.hpp>

namespace failover {

struct Inventory {
    // Connects to nothing. Throws InputError.
    static Inventory read(const Config& config, const Settings& settings);

    Topology topology;
    std::map<std::string, AgentEndpoint> endpoints;  // of nodes with an agent or a gateway that runs already
    Strings relayed;                                 // the nodes that say ssh= or salt=
    Element gateway_file{"configuration"};           // for an OwnGateway to those
    bool maybe_salt = false;                         // some request may take a second or more
};

}  // namespace failover
