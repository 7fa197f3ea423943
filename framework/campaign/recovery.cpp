#include <cstdlib>

#include <fmt/core.h>
#include <sys/sysinfo.h>

#include <failover/campaign/recovery.hpp>

namespace failover {
namespace {

// A service that is exiting because of a fault still looks healthy. This long after the heal it has gone, and
// the restarter has started it again.
constexpr Duration time_to_exit = 2s;

Instant end_of_exits(const TaskResult& result) {
    Instant end = Clock::now();
    for (const ActionResult& action : result.actions) {
        if (action.struck() && action.footprint.may_end_service) {
            end = std::max(end, *action.period->ended + time_to_exit);
        }
    }
    return end;
}

Finding never_recovered(const Checkup& health, const TaskResult& result, Duration waited) {
    if (health.diverged) {
        return {Verdict::fail, "replica-diverged", health.problem};
    }
    std::string message = fmt::format("the cluster never recovered (waited {})", format_duration(waited));
    const auto died_by_itself = [&](const UnreadyService& service) {
        return service.stopped && !service.node.empty() &&
               std::ranges::none_of(result.actions, [&](const ActionResult& action) {
                   // A fault that was refused on one node may have struck the others.
                   const ProofFacts facts(action.applied.proven ? action.applied : action.healed);
                   return action.period && contains(action.placement.nodes, service.node) &&
                          !contains(facts.untouched, service.node);
               });
    };
    if (const auto dead = std::ranges::find_if(health.services, died_by_itself);
        dead != health.services.end()) {
        message = fmt::format("{} on {} died by itself, and {}", dead->service, dead->node, message);
    }
    return {Verdict::fail, "never-recovered", message, health.witness()};
}

}  // namespace

void excuse_starved_recovery(Judgement& recovery, Duration stalled, Duration timeout) {
    for (Finding& finding : recovery.findings) {
        if (finding.kind == "never-recovered" && stalled >= std::max<Duration>(10s, timeout / 4)) {
            finding.verdict = Verdict::inconclusive;
            finding.kind = "controller-starved";
            finding.message +=
                ", but the controller itself was starved of CPU for " + format_seconds(stalled);
        }
    }
}

double machine_load() {
    double load = 0;
    getloadavg(&load, 1);
    return load / get_nprocs();
}

void excuse_overloaded_lab(Judgement& judgement, double load, Duration lasted) {
    // A few busy labs reach 15, and their failures are real.
    constexpr double heaviest_load = 25;
    for (Finding& finding : judgement.findings) {
        if ((finding.kind == "outage" || finding.kind == "never-recovered") && load >= heaviest_load &&
            lasted >= 30s) {
            finding.verdict = Verdict::inconclusive;
            finding.kind = "lab-starved";
            finding.message +=
                fmt::format(", but the lab's machine had a load of {:.0f} for each processor", load);
        }
    }
}

// Healthy, then serving, then healthy still: a returning node may upset a cluster that had just settled.
Judgement await_recovery(const CampaignParts& parts, DataValidator& validator, TaskResult& result) {
    Timeline& timeline = result.timeline;
    const Settings& settings = parts.context.settings;
    // A fault that could not be healed is not the cluster's failure, and gets only the time of its lease.
    const bool all_healed = std::ranges::all_of(
        result.actions, [](const ActionResult& action) { return !action.period || action.healed.proven; });
    const Duration timeout = settings.duration(all_healed ? "recovery.timeout" : "action.lease");
    const std::stop_token& stop = parts.stops.abort;
    const Instant healed = Clock::now();
    Checkup health =
        all_healed ? parts.health.await_recovery(timeout, 0ms, stop) : parts.health.await(timeout, stop);
    const Instant converged = Clock::now();
    if (health.healthy() || health.damaged) {
        event::emit(parts.context.events,
                    event::Recovered{timeline.task, between(healed, converged).count()});
        // An endpoint that has let no fault begin is probably a wrong address, and has had its time.
        if (!result.actions.empty() || settings.given_under("client.endpoint").empty()) {
            validator.await_successes(timeout, stop);
        }
        sleep_until(end_of_exits(result), stop);
        health = health.damaged
                     ? parts.health.await(0ms, stop)
                     : parts.health.await_recovery(timeout, settings.duration("recovery.uptime"), stop);
    }
    parts.restarter.converged();
    result.dead = health.dead();
    if (stop.stop_requested() || (!all_healed && !health.healthy())) {
        return {};
    }
    if (health.blind) {
        return {{health.blindness()}};
    }
    if (!health.healthy() && !health.damaged) {
        const Duration waited = std::chrono::round<std::chrono::seconds>(since(healed));
        return {{never_recovered(health, result, since(healed) < timeout ? waited : timeout)}};
    }
    timeline.recovered = converged;
    if (health.damaged) {
        return {{{Verdict::fail, "damaged", health.problem}}};
    }
    return {.figures = {{"converge_ms", between(healed, converged).count()}}};
}

}  // namespace failover
