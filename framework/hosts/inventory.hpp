// A <cluster> of real hosts: its nodes and services, and the road to each node's agent.
#pragma once

#include <failover/base/config.hpp>
#include <failover/core/topology.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {

struct Inventory {
    // Connects to nothing. Throws InputError.
    static Inventory read(const Config& config, const Settings& settings);

    Topology topology;
    std::map<std::string, AgentEndpoint> endpoints;  // of nodes with an agent or a gateway that runs already
    Strings relayed;                                 // the nodes that give a road
    Element gateway_file{"configuration"};           // for an OwnGateway to those
    bool maybe_slow = false;                         // some request may take a second or more
};

}  // namespace failover
