#include <cmath>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>

#include <failover/load/run/traffic.hpp>

namespace failover::load {
namespace {

Gap longer(const Gap& first, const Gap& second) {
    return second.length > first.length ? second : first;
}

// Those that a generator which stands still causes by itself.
std::uint64_t errors_of_delay(const RequestCounts& tally) {
    std::uint64_t count = 0;
    for (const Failure kind : {Failure::connect_timeout, Failure::timeout, Failure::unsent}) {
        count += tally.failures[static_cast<std::size_t>(kind)];
    }
    return count;
}

// A lab's servers share the controller's cores, so a busy machine may be the cause of any breach.
std::string hint_of_busy_machine() {
    double load = 0;
    const unsigned cores = std::thread::hardware_concurrency();
    return getloadavg(&load, 1) == 1 && load > 2.0 * cores
               ? fmt::format(" (this machine has a load average of {:.0f} on {})", load,
                             counted(cores, "core"))
               : "";
}

double starved_share(const Traffic& traffic) {
    return std::min(in_ms(traffic.starved) / std::max(in_ms(traffic.length), 1.0), 1.0);
}

Finding breach(const Traffic& traffic, std::string kind, const std::string& message, bool explained) {
    if (!explained) {
        return {Verdict::fail, std::move(kind), message + hint_of_busy_machine()};
    }
    return {Verdict::inconclusive, "load-starved",
            fmt::format("{}, but the load's generator was itself kept from running for {} of {}{}", message,
                        format_seconds(Duration(traffic.starved / 1ms)),
                        format_seconds(Duration(traffic.length / 1ms)), hint_of_busy_machine())};
}

}  // namespace

Gap OutageMeter::add(const RequestCounts& tally, Micros now) {
    open_since_ = std::min(open_since_, std::max(tally.earliest_due, last_success_));
    Gap ended;
    if (tally.successes() > 0) {
        ended = {open_since_, tally.first_success - open_since_};
        last_success_ = std::max(last_success_, tally.last_success);
        open_since_ = tally.last_failure > last_success_ ? last_success_ : never;
    }
    return longer(longer({}, ended), {open_since_, now - open_since_});
}

void Traffic::append(const Traffic& later) {
    tally.merge(later.tally);
    length += later.length;
    outage = longer(outage, later.outage);
    starved += later.starved;
    longest_stall = std::max(longest_stall, later.longest_stall);
}

double Traffic::throughput() const {
    return length > 0us ? static_cast<double>(tally.successes()) * 1000 / in_ms(length) : 0;
}

double Traffic::error_ratio() const {
    return static_cast<double>(tally.errors()) /
           static_cast<double>(std::max<std::uint64_t>(tally.requests(), 1));
}

double in_ms(Micros time) {
    return std::chrono::duration<double, std::milli>(time).count();
}

Json brief_figures(const Traffic& traffic) {
    const RequestCounts& tally = traffic.tally;
    Json kinds = Json::object();
    for (std::size_t kind = 0; kind < failure_names.size(); ++kind) {
        if (tally.failures[kind] > 0) {
            kinds[failure_names[kind]] = tally.failures[kind];
        }
    }
    const auto quantile = [&](double fraction) { return in_ms(tally.latency.quantile(fraction)); };
    return {{"requests", tally.requests()},
            {"errors", tally.errors()},
            {"errors_by_kind", kinds},
            {"throughput", std::round(traffic.throughput() * 1000) / 1000},
            {"latency_ms",
             {{"p50", quantile(0.5)},
              {"p90", quantile(0.9)},
              {"p99", quantile(0.99)},
              {"p999", quantile(0.999)},
              {"max", in_ms(tally.latency.max())}}},
            {"duration_ms", traffic.length / 1ms}};
}

Json full_figures(const Traffic& traffic) {
    const RequestCounts& tally = traffic.tally;
    Json figures = brief_figures(traffic);
    figures.update({{"longest_outage_ms", traffic.outage.length / 1ms},
                    {"longest_outage_at_ms", traffic.outage.from / 1ms},
                    {"bytes_sent", tally.bytes_sent},
                    {"bytes_received", tally.bytes_received},
                    {"extra_bytes", tally.extra_bytes},
                    {"first_error", tally.first_error.empty() ? Json() : Json(tally.first_error)}});
    return figures;
}

std::vector<Finding> judge_throughput(const Traffic& traffic, const Thresholds& thresholds) {
    if (!thresholds.tps || traffic.throughput() >= *thresholds.tps) {
        return {};
    }
    return {breach(traffic, "load-throughput",
                   fmt::format("{:.1f} requests succeeded a second, under load.threshold.tps of {}",
                               traffic.throughput(), *thresholds.tps),
                   traffic.throughput() >= *thresholds.tps * (1 - starved_share(traffic)))};
}

std::vector<Finding> judge(const Traffic& traffic, const Thresholds& thresholds) {
    const RequestCounts& tally = traffic.tally;
    if (tally.requests() == 0) {
        return {{Verdict::inconclusive, "no-load", "the load finished no request"}};
    }
    std::vector<Finding> findings;
    const double starved = starved_share(traffic);
    if (const Micros p99 = tally.latency.quantile(0.99); thresholds.p99 && p99 > *thresholds.p99) {
        findings.push_back(breach(traffic, "load-p99",
                                  fmt::format("the load's p99 was {:.1f} ms, over load.threshold.p99 of {}",
                                              in_ms(p99), format_duration(*thresholds.p99)),
                                  starved >= 0.01 && p99 - traffic.longest_stall <= *thresholds.p99));
    }
    if (thresholds.error_ratio && traffic.error_ratio() > *thresholds.error_ratio) {
        // Stalls can have timed out only the requests that were due during them.
        const double delayed =
            static_cast<double>(errors_of_delay(tally)) / static_cast<double>(tally.requests());
        findings.push_back(
            breach(traffic, "load-errors",
                   fmt::format("{} of {} requests failed, over load.threshold.error.ratio of {}",
                               tally.errors(), tally.requests(), *thresholds.error_ratio),
                   traffic.error_ratio() - std::min(delayed, starved) <= *thresholds.error_ratio));
    }
    std::ranges::move(judge_throughput(traffic, thresholds), std::back_inserter(findings));
    if (tally.successes() == 0) {
        findings.push_back(
            {Verdict::inconclusive, "no-load",
             fmt::format("no request of the load succeeded ({})", printable(tally.first_error))});
    }
    return findings;
}

}  // namespace failover::load
