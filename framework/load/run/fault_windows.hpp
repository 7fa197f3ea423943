// Splits the traffic into before, during and after each fault. "Before" and "after" are the nearest five
// seconds, at most, in which no fault was in force. Thread-safe, and no call waits for I/O.
#pragma once

#include <deque>
#include <mutex>

#include <failover/load/run/traffic.hpp>

namespace failover::load {

struct FaultSpan {
    std::int64_t task = 0;
    std::string id;
    std::string type;
    std::string description;
    Micros began{};
    Micros ended = never;
};

class FaultWindows {
public:
    // When a fault begins, and again when it has ended.
    void note(const FaultSpan& fault);
    // Takes each slice in turn. Returns whether a fault was in force in any part of it.
    bool add(std::int64_t index, const Traffic& slice);

    // Arrays, in the order in which the faults began. Only the latest 200 are kept.
    Json of_task(std::int64_t task) const;
    Json all() const;

private:
    struct Window {
        FaultSpan fault;
        Traffic before;
        Traffic during;
        Traffic after;
        bool begun = false;
    };

    static Json figures_of(const Window& window);

    mutable std::mutex mutex_;
    std::deque<Window> open_;
    std::deque<Json> closed_;
    std::deque<Traffic> calm_;  // the slices of the latest stretch without a fault
    bool faulted_ = false;      // in the latest slice
};

}  // namespace failover::load
