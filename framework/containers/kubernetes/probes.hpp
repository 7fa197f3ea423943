// How a pod's agent can tell kubelet's probes from the traffic that a fault is for. A pure function.
#pragma once

#include <failover/containers/kubernetes/layout.hpp>

namespace failover {

struct ProbeProtection {
    Strings spared;  // the items of protect.probes
    Strings
        exposed;  // "the livenessProbe of etcd", for each probe that a fault must hit to reach the clients
};

// `clients_on_node` says that the campaign's clients come from the same address as kubelet.
ProbeProtection protect_probes(const Pod& pod, const std::vector<PodService>& services, bool clients_on_node);

}  // namespace failover
