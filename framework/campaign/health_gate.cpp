#include <failover/campaign/health_gate.hpp>
#include <failover/core/unobservable.hpp>
#include <failover/record/event.hpp>

namespace failover {

std::vector<Reach> Checkup::dead() const {
    std::vector<Reach> reaches;
    for (const UnreadyService& service : services) {
        if (service.stopped) {
            reaches.push_back({service.service, {service.node}});
        }
    }
    return reaches;
}

Json Checkup::witness() const {
    Json witness = {{"lines", split(problem, '\n')}};
    if (std::ranges::any_of(services, &UnreadyService::stays_down)) {
        witness["exited"] = true;
    }
    return witness;
}

Finding Checkup::blindness() const {
    Strings lines = split(problem, '\n');
    const std::string message = "cannot tell whether the cluster is healthy: " + lines.at(0);
    lines.erase(lines.begin());
    return {Verdict::error, "unobservable", message, {{"lines", lines}}};
}

HealthGate::HealthGate(std::unique_ptr<ClusterChecker> checker, const Context& context,
                       const Restarter& restarter)
    : checker_(std::move(checker)),
      cluster_(*context.cluster),
      events_(context.events),
      restarter_(restarter) {}

// A checker may well hang for a while on a cluster that is recovering, so that is held against nobody.
Checkup HealthGate::ask_checker() {
    try {
        return {checker_->check()};
    } catch (const Unobservable& error) {
        return {{error.what()}, true};
    }
}

Checkup HealthGate::ask_agents(Duration least_uptime) {
    try {
        Checkup checkup{.services = cluster_.unready_services(least_uptime)};
        for (const UnreadyService& service : checkup.services) {
            checkup.problem += (checkup.problem.empty() ? "" : "\n") + service.description;
        }
        return checkup;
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

bool HealthGate::has_lost_a_service() const {
    try {
        return std::ranges::any_of(cluster_.topology().nodes, [&](const Node& node) {
            return !restarter_.watches(node.name) &&
                   std::ranges::any_of(cluster_.unready_on(node.name), &UnreadyService::stays_down);
        });
    } catch (const Unobservable&) {
        return false;
    }
}

Checkup HealthGate::await(Duration timeout, const std::stop_token& stop) {
    return await_unless([] { return false; }, timeout, 0ms, stop);
}

Checkup HealthGate::await_recovery(Duration timeout, Duration least_uptime, const std::stop_token& stop) {
    constexpr Duration time_between_searches = 3s;
    Instant next_search = Clock::now() + time_between_searches;
    const auto hopeless = [&] {
        if (Clock::now() < next_search) {
            return false;
        }
        next_search = Clock::now() + time_between_searches;
        return has_lost_a_service();
    };
    return await_unless(hopeless, timeout + least_uptime, least_uptime, stop);
}

Checkup HealthGate::await_unless(const std::function<bool()>& hopeless, Duration timeout,
                                 Duration least_uptime, const std::stop_token& stop) {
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
            health = ask_agents(least_uptime);
        }
        if (!health.healthy() && health.problem != reported && Clock::now() >= next_report) {
            reported = health.problem;
            next_report = Clock::now() + 2s;
            event::emit(events_, event::Waiting{reported.substr(0, reported.find('\n'))});
        }
        return health.healthy();
    };
    // The last look may have failed only because this process stood still, so one more begins after the
    // deadline.
    wait_for([&] { return look() || health.diverged || hopeless(); }, timeout, stop, 50ms);
    if (health.healthy() || stop.stop_requested() || look() || agents_asked) {
        return health;
    }
    // A service that is not running is the cause, and what the checker saw only its effect. With an agent
    // silent too, it may be the controller that is cut off.
    Checkup agents = ask_agents(0ms);
    if (agents.blind) {
        agents.problem += '\n' + health.problem;
    }
    return agents.blind || std::ranges::any_of(agents.services, &UnreadyService::stopped) ? agents : health;
}

}  // namespace failover
