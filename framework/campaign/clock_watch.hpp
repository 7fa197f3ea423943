// Notices, from a thread of its own, that the controller's time was disturbed, and then keeps the run from
// passing. Deadlines and measurements are on the steady clock, but a run's times no longer match anyone's
// logs.
#pragma once

#include <thread>

#include <failover/base/time.hpp>
#include <failover/core/events.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

// The three clocks at one moment, each from its own zero.
struct ClockReading {
    Duration steady{};
    Duration since_boot{};  // unlike `steady`, it counts the time for which the machine was suspended
    Duration wall{};
};

// What happened between two readings that were meant to be a moment apart.
std::optional<Finding> disturbance_between(const ClockReading& before, const ClockReading& after,
                                           Duration lease);

class ClockWatch {
public:
    // `events` must outlive this object. Standing still for longer than `lease` counts as a disturbance.
    ClockWatch(EventSink& events, Duration lease);

private:
    std::jthread thread_;
};

}  // namespace failover
