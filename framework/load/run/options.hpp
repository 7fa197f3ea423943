// The load.* keys: when to stop, what to demand, and what to log. Plain values.
#pragma once

#include <optional>

#include <failover/base/settings.hpp>

namespace failover::load {

struct StopRules {
    double min_tps = 0;
    Duration tps_window{};
    double error_ratio = 0;  // 0: never
    Duration error_window{};
    Duration outage_budget{};  // how long an outage that the campaign caused is borne
};

struct Thresholds {
    std::optional<Duration> p99;
    std::optional<double> error_ratio;
    std::optional<double> tps;
    bool in_fault_window = false;  // they also hold for the time of a task's faults alone
};

struct Options {
    StopRules stops;
    Thresholds thresholds;
    Duration baseline{};  // 0 outside a campaign, which alone waits for one
    bool sample_log = false;
    std::uint64_t log_limit = 0;

    static Declarations declarations();
    static Options from(const Settings& settings);
};

}  // namespace failover::load
