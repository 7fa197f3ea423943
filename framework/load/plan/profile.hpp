// A level (a rate, or a number of connections) that changes with time. Immutable, so threads may share it.
#pragma once

#include <vector>

#include <failover/base/time.hpp>

namespace failover::load {

// Times within a run count from its start.
using Micros = std::chrono::microseconds;

// Later than any run lasts, yet safe to add to.
constexpr Micros never = Micros::max() / 2;

struct Stage {
    Duration duration{};
    Duration ramp{};  // the first part of `duration`, in which the level moves evenly from the one before
    double level = 0;
};

// The level starts from 0, and the last stage's holds for ever.
class Profile {
public:
    explicit Profile(const std::vector<Stage>& stages);

    double level_at(Micros time) const;
    // With the level as a rate: how many requests fall due before `time`.
    double requests_by(Micros time) const;
    // With the level as a rate: when request `number` (from 0) falls due, or `never`.
    Micros due_time(double number) const;

private:
    struct Segment {
        double start;  // in seconds
        double level;
        double slope;
        double requests_before;
    };

    const Segment& segment_at(double seconds) const;

    std::vector<Segment> segments_;
};

}  // namespace failover::load
