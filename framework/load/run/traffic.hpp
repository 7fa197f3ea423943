// Requests over a stretch of time, and the figures that are reported for them. Plain values.
#pragma once

#include <failover/core/verdict.hpp>
#include <failover/load/engine/slice.hpp>
#include <failover/load/run/options.hpp>

namespace failover::load {

// A time in which requests were due and none succeeded.
struct Gap {
    Micros from{};
    Micros length{};
};

// Follows the gaps between successes. Time in which nothing was asked is no gap.
class OutageMeter {
public:
    // Takes each slice in turn. Returns the longer of the gap that ended in it and the one that is open
    // `now`.
    Gap add(const RequestCounts& tally, Micros now);
    // `never` if no gap is open.
    Micros open_since() const { return open_since_; }

private:
    Micros last_success_{};
    Micros open_since_ = never;
};

struct Traffic {
    RequestCounts tally;
    Micros length{};
    Gap outage;  // the longest that touched this stretch
    // For how long a sending thread was kept from running: in all, and at most in one slice.
    Micros starved{};
    Micros longest_stall{};

    void append(const Traffic& later);
    // Successes a second.
    double throughput() const;
    double error_ratio() const;
};

double in_ms(Micros time);

// requests, errors, errors_by_kind, throughput, latency_ms and duration_ms.
Json brief_figures(const Traffic& traffic);
// Those, the outage, the bytes and the first error.
Json full_figures(const Traffic& traffic);

// The thresholds that it breaks; or that it proves nothing, because no request succeeded. A breach that the
// generator's own stalls can explain is inconclusive.
std::vector<Finding> judge(const Traffic& traffic, const Thresholds& thresholds);
// The part of that which needs no finished request.
std::vector<Finding> judge_throughput(const Traffic& traffic, const Thresholds& thresholds);

}  // namespace failover::load
