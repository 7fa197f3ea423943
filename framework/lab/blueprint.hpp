// What <cluster lab="true"> asks for, expanded for each node. Plain values.
#pragma once

#include <failover/base/config.hpp>
#include <failover/core/topology.hpp>

namespace failover {

// One service on one node.
struct Instance {
    std::string service;
    std::string node;
    fs::path dir;
    Variables variables;
    std::map<std::string, std::string> files;  // by path below `dir`
    Strings init;
    std::string start;
    std::string stop;  // empty: SIGTERM to every process
    Strings ready;
    Strings started;              // run once every node of the service is ready
    std::vector<Element> rejoin;  // expanded on use, when the leader is known
};

struct ServiceBlueprint {
    std::string name;
    int port = 0;
    Strings needs;
    bool ordered = false;  // each node is ready before the next begins
    bool boot = true;
    bool supervised = false;
    std::vector<Instance> instances;
    Origin origin;
};

struct Blueprint {
    Topology topology;
    std::vector<ServiceBlueprint> services;  // each after those that it needs

    // Throws InputError.
    static Blueprint read(const Config& config);
};

// Where a node's volume is mounted.
fs::path volume_of(const std::string& node);

// An element's text without the indentation that its lines share, and without blank lines around it.
std::string unindented(std::string_view text);

}  // namespace failover
