#include <failover/campaign/health_gate.hpp>
#include <failover/core/unobservable.hpp>

namespace failover {

Finding Checkup::blindness() const {
    Strings lines = split(problem, '\n');
    const std::string message = "cannot tell whether the cluster is healthy: " + lines.at(0);
    lines.erase(lines.begin());
    return {Verdict::error, "unobservable", message, {{"lines", lines}}};
}

HealthGate::HealthGate(std::unique_ptr<ClusterChecker> checker, Cluster& cluster, EventSink& events)
    : checker_(std::move(checker)), cluster_(cluster), events_(events) {}

// A checker may well hang for a while on a cluster that is recovering, so that is held against nobody.
Checkup HealthGate::ask_checker() {
    try {
        return {checker_->check()};
    } catch (const Unobservable& error) {
        return {{error.what()}, true};
    }
}

Checkup HealthGate::ask_agents() {
    try {
        return {{join(cluster_.stopped_services(), "\n")}};
    } catch (const Unobservable& error) {
        if (!agent_trouble_) {
            agent_trouble_ = {Verdict::inconclusive, "agent-trouble", split(error.what(), '\n').at(0)};
        }
        return {{error.what()}, true};
    }
}

std::optional<Finding> HealthGate::take_agent_trouble() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(agent_trouble_, std::nullopt);
}

Checkup HealthGate::await(Duration timeout, const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    Checkup health;
    bool agents_asked = false;
    std::string reported;
    Instant next_report = Clock::now() + 1s;
    const auto look = [&] {
        health = ask_checker();
        // The agents may be behind SSH, so they are asked only to confirm.
        agents_asked = health.healthy();
        if (agents_asked) {
            health = ask_agents();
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
    if (wait_for(look, timeout, stop, 50ms) || stop.stop_requested() || look() || agents_asked) {
        return health;
    }
    // A service that is not running is the cause, and what the checker saw only its effect. With an agent
    // silent too, it may be the controller that is cut off.
    Checkup agents = ask_agents();
    if (agents.blind) {
        agents.problem += '\n' + health.problem;
    }
    return agents.healthy() ? health : agents;
}

}  // namespace failover
