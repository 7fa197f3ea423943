#include <failover/campaign/health_gate.hpp>

namespace failover {

HealthGate::HealthGate(std::unique_ptr<ClusterChecker> checker, Cluster& cluster, EventSink& events)
    : checker_(std::move(checker)), cluster_(cluster), events_(events) {}

Health HealthGate::await(Duration timeout, const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    Health health;
    std::string reported;
    Instant next_report = Clock::now() + 1s;
    const auto look = [&] {
        health = checker_->check();
        // The agents may be behind SSH, so they are asked only to confirm.
        if (health.healthy()) {
            health.problem = join(cluster_.stopped_services(), "\n");
        }
        if (!health.healthy() && health.problem != reported && Clock::now() >= next_report) {
            reported = health.problem;
            next_report = Clock::now() + 2s;
            events_.emit("waiting", {{"problem", reported.substr(0, reported.find('\n'))}});
        }
        return health.healthy();
    };
    // The last look may have failed only because this process stood still, so one more begins after the
    // deadline.
    if (!wait_for(look, timeout, stop, 50ms) && !stop.stop_requested() && !look()) {
        // A service that is not running is the cause, and what the checker saw only its effect.
        if (const Strings stopped = cluster_.stopped_services(); !stopped.empty()) {
            health = {join(stopped, "\n")};
        }
    }
    return health;
}

}  // namespace failover
