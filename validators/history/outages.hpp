// Gaps between successes, measured as they happen in bounded memory. An instance belongs to one thread at a
// time.
#pragma once

#include <failover/history/call.hpp>

namespace failover::history {

class OutageMeter {
public:
    static constexpr std::size_t capacity = 1000;

    // Measures from `start`. Gaps shorter than `shortest` count towards longest() but are not listed.
    OutageMeter(Time start, Time shortest) : last_(start), shortest_(shortest) {}

    void success(Time time);
    // Ends the measurement, counting the gap that is still open.
    void finish(Time time);

    Time longest() const { return longest_; }
    // In order of time. Of more than `capacity`, the longest.
    const std::vector<Span>& outages() const { return outages_; }
    // Whether no success followed `outage`.
    bool still_open(const Span& outage) const { return outage.from == last_; }

private:
    void gap_until(Time time);

    Time last_;
    Time shortest_;
    Time longest_{};
    std::vector<Span> outages_;
};

// How much of `span` lies outside all of `excused`, which may overlap each other.
Time time_outside(const Span& span, std::vector<Span> excused);

}  // namespace failover::history
