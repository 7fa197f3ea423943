// Whether the cluster is healthy: the checker says so, and the agents see every service ready.
// Thread-safe; callers take turns.
#pragma once

#include <mutex>

#include <failover/campaign/restarter.hpp>
#include <failover/campaign/safety.hpp>
#include <failover/core/cluster.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/events.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

struct Checkup : Health {
    bool blind = false;  // the problem is that the harness could not look, so the cluster is not to blame
    UnreadyServices services;  // those behind the problem, if it is theirs

    // The services among those that have no process.
    std::vector<Reach> dead() const;
    // The problem's `lines`, and `exited` if a service has ended that nothing will start again.
    Json witness() const;
    // For a checkup that is blind.
    Finding blindness() const;
};

class HealthGate {
public:
    // `context` and `restarter` must outlive this object.
    HealthGate(std::unique_ptr<ClusterChecker> checker, const Context& context, const Restarter& restarter);

    // Checks at least once. Returns the last answer: unhealthy only on time-out or stop.
    Checkup await(Duration timeout, const std::stop_token& stop);
    // The same, for when no fault is in force. Each service must have been up for `least_uptime`, and the
    // wait ends early if a service has exited that nothing will start again.
    Checkup await_recovery(Duration timeout, Duration least_uptime, const std::stop_token& stop);
    // The first way in which an agent misbehaved since the last call, even if it has since recovered.
    std::optional<Finding> take_agent_trouble();

private:
    Checkup ask_checker();
    Checkup ask_agents(Duration least_uptime);
    bool has_lost_a_service() const;
    Checkup await_unless(const std::function<bool()>& hopeless, Duration timeout, Duration least_uptime,
                         const std::stop_token& stop);

    std::unique_ptr<ClusterChecker> checker_;
    Cluster& cluster_;
    EventSink& events_;
    const Restarter& restarter_;
    std::mutex mutex_;
    std::optional<Finding> agent_trouble_;
};

}  // namespace failover
