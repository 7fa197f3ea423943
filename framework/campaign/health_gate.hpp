// Whether the cluster is healthy: the checker says so, and the agents see every service running.
// Thread-safe; callers take turns.
#pragma once

#include <mutex>

#include <failover/core/cluster.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/events.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

struct Checkup : Health {
    bool blind = false;  // the problem is that the harness could not look, so the cluster is not to blame

    // For a checkup that is blind.
    Finding blindness() const;
};

class HealthGate {
public:
    // `cluster` and `events` must outlive this object.
    HealthGate(std::unique_ptr<ClusterChecker> checker, Cluster& cluster, EventSink& events);

    // Checks at least once. Returns the last answer: unhealthy only on time-out or stop.
    Checkup await(Duration timeout, const std::stop_token& stop);
    // The first way in which an agent misbehaved since the last call, even if it has since recovered.
    std::optional<Finding> take_agent_trouble();

private:
    Checkup ask_checker();
    Checkup ask_agents();

    std::unique_ptr<ClusterChecker> checker_;
    Cluster& cluster_;
    EventSink& events_;
    std::mutex mutex_;
    std::optional<Finding> agent_trouble_;
};

}  // namespace failover
