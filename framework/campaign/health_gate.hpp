// Whether the cluster is healthy: the checker says so, and the agents see every service running.
// Thread-safe; callers take turns.
#pragma once

#include <mutex>

#include <failover/core/cluster.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/events.hpp>

namespace failover {

class HealthGate {
public:
    // `cluster` and `events` must outlive this object.
    HealthGate(std::unique_ptr<ClusterChecker> checker, Cluster& cluster, EventSink& events);

    // Checks at least once. Returns the last answer: unhealthy only on time-out or stop.
    Health await(Duration timeout, const std::stop_token& stop);

private:
    std::unique_ptr<ClusterChecker> checker_;
    Cluster& cluster_;
    EventSink& events_;
    std::mutex mutex_;
};

}  // namespace failover
