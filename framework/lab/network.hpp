// A lab's nodes as network and host-name namespaces on one bridge. Never changes once made, so threads may
// share it.
#pragma once

#include <failover/base/subprocess.hpp>
#include <failover/core/topology.hpp>

namespace failover {

constexpr std::size_t most_lab_nodes = 250;

// `index` counts from 1.
std::string lab_address(std::size_t index);

class LabNetwork {
public:
    // Only inside enter_sandbox(). Also makes the nodes' names resolve.
    explicit LabNetwork(const std::vector<Node>& nodes);

    Command on_node(const std::string& node, Command command) const;

private:
    struct Namespaces {
        Descriptor network;
        Descriptor host_name;
    };

    static Namespaces make_namespaces(const std::string& node);

    std::map<std::string, Namespaces> nodes_;
};

}  // namespace failover
