// From a Kubernetes namespace or a Compose project to the <cluster> that describes it. Plain functions, which
// change nothing there.
#pragma once

#include <failover/discovery/discovery.hpp>

namespace failover {

// `signatures` is conf/hosts/SYSTEM.xml. Both throw InputError if a service is not found, and
// std::runtime_error if the cluster cannot be reached.
Discovery discover_pods(const std::string& space, const Config& signatures);
Discovery discover_project(const std::string& project, const Config& signatures);

}  // namespace failover
