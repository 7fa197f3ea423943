// The protective stops. Each judges only the unbroken run of bad seconds that leads up to now, so a healthy
// past cannot mask it and recovery resets it. It belongs to one thread.
#pragma once

#include <failover/load/run/options.hpp>

namespace failover::load {

struct Second {
    std::uint64_t successes = 0;
    std::uint64_t errors = 0;
    std::uint64_t waiting = 0;
    bool faulted = false;        // one of the campaign's faults was in force
    bool majority_down = false;  // they covered a majority of a service, which no budget counts
};

struct Stop {
    std::string reason;  // "too_low_tps" or "too_many_errors"
    std::string message;
};

class Guard {
public:
    explicit Guard(const StopRules& rules) : rules_(rules) {}

    std::optional<Stop> add(const Second& second);

private:
    struct Streak {
        double successes = 0;
        double errors = 0;
        double seconds = 0;
        Duration against_budget{};
        bool excused = false;  // it began with one of the campaign's faults, or just after
    };

    void extend(Streak& streak, const Second& second) const;
    bool has_outlasted(const Streak& streak, Duration window) const;
    bool too_many_errors(const Second& second);
    bool too_slow(const Second& second);

    StopRules rules_;
    Streak failing_;
    Streak slow_;
    std::optional<Duration> since_fault_;
};

}  // namespace failover::load
