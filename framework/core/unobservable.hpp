// A look at the cluster failed through the harness's own means: an agent that is silent, or a script that
// does not end. Cluster::stopped_services() and ClusterChecker::check() may throw it. It says nothing about
// the cluster, and a later look may succeed.
#pragma once

#include <stdexcept>

namespace failover {

class Unobservable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace failover
