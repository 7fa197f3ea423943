// Which nodes exist and what runs on them. Plain values that never change during a run.
#pragma once

#include <failover/base/text.hpp>

namespace failover {

struct Node {
    std::string name;
    std::string address;     // a host name or an IP address that the controller can reach
    bool faults = true;      // false keeps it from every selector
    Strings peer_addresses;  // further addresses on which it talks to its peers
};

struct Service {
    std::string name;
    Strings nodes;
    int port = 0;  // 0: none
};

// One service on one node.
struct Endpoint {
    std::string node;
    std::string host;
    int port = 0;

    // "host:port", with brackets around an IPv6 address.
    std::string authority() const;
};

struct Topology {
    std::string name;
    bool lab = false;
    std::vector<Node> nodes;
    std::vector<Service> services;

    // Each throws InputError, with the nearest known name, if there is no such node or service.
    const Node& node(std::string_view node_name) const;
    const Service& service(std::string_view service_name) const;
    std::vector<Endpoint> endpoints(std::string_view service_name) const;
};

constexpr std::size_t majority_of(std::size_t count) {
    return count / 2 + 1;
}

}  // namespace failover
