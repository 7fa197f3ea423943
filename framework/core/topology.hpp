// Which nodes exist and what runs on them. Plain values that never change during a run, so threads may share
// them. A node's name is its identity; where the node is now, its cluster says through `locate`.
#pragma once

#include <functional>

#include <failover/base/text.hpp>

namespace failover {

struct Node {
    std::string name;
    std::string address;     // as first known: a host name or an IP address that the controller can reach
    bool faults = true;      // false keeps it from every selector
    Strings peer_addresses;  // further addresses on which it talks to its peers
};

struct Service {
    std::string name;
    Strings nodes;
    int port = 0;          // 0: none
    bool rejoins = false;  // Cluster::prepare_restart() turns a former leader of it into a follower
};

// Gives a node's present address, from any thread.
using Locator = std::function<std::string(const std::string& node)>;

// One service on one node.
struct Endpoint {
    std::string node;
    std::string host;
    int port = 0;
    Locator locate;  // empty if the node stays at `host`

    // Where the node is now. A client asks each time that it connects.
    std::string present_host() const { return locate ? locate(node) : host; }
    // "host:port" as of now, with brackets around an IPv6 address.
    std::string authority() const;
};

// What a campaign may assume about a kind of cluster.
struct ClusterTraits {
    // The cluster is made for one run, and takes every fault with it. So faults need no consent and no limit,
    // and several copies of the cluster can run at once.
    bool disposable = false;
    // The campaign runs in namespaces of its own, whose process ids and addresses mean nothing outside.
    bool sandboxed = false;
    // The campaign starts the services, and their agents know only what the campaign's file says.
    bool starts_services = false;
};

struct Topology {
    std::string name;
    bool lab = false;  // for plugins; `traits` says what follows from it
    std::vector<Node> nodes;
    std::vector<Service> services;
    std::string kind = "hosts";  // as in <cluster kind>
    ClusterTraits traits;
    Locator locate;  // empty if no node ever moves

    // Each throws InputError, with the nearest known name, if there is no such node or service.
    const Node& node(std::string_view node_name) const;
    const Service& service(std::string_view service_name) const;
    std::vector<Endpoint> endpoints(std::string_view service_name) const;
    Endpoint endpoint(const std::string& node_name, int port) const;
    std::string address_of(const std::string& node_name) const {
        return endpoint(node_name, 0).present_host();
    }
};

constexpr std::size_t majority_of(std::size_t count) {
    return count / 2 + 1;
}

}  // namespace failover
