// Which pod each node of a <cluster kind="kubernetes"> is at first, and which container each service. Plain
// values.
#pragma once

#include <failover/base/config.hpp>
#include <failover/containers/kubernetes/kubectl.hpp>
#include <failover/core/topology.hpp>

namespace failover {

struct PodService {
    std::string name;
    std::string container;
    std::string dir;  // in that container
    int port = 0;
};

struct PodNode {
    std::string selector;
    PodPointer pod;
    std::vector<PodService> services;
};

struct PodLayout {
    // Lists the pods, and changes nothing. Throws InputError and ClusterUnreachable.
    static PodLayout read(const Config& config, const Settings& settings);

    // A sentence for each service whose port is declared by another container than its own.
    Strings doubts() const;

    std::optional<Kubectl> kubectl;  // nothing if the layout is only assumed
    Topology topology;
    std::map<std::string, PodNode> nodes;
};

}  // namespace failover
