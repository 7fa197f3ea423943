// Runs beside the whole campaign: load, the monitor, a validator of old data. The campaign's thread makes
// every call but the two marked otherwise. Destruction stops the tool at any point.
#pragma once

#include <failover/core/timeline.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

class ExternalTool {
public:
    virtual ~ExternalTool() = default;

    // Whether it can find fault with the cluster at all. A run in which nothing can is inconclusive.
    virtual bool judges() const = 0;

    // Called once the cluster is first healthy.
    virtual void start() = 0;
    // Waits until the first fault may come. A finding ends the campaign without one.
    virtual std::optional<Finding> await_ready(const std::stop_token& /*stop*/) { return std::nullopt; }

    virtual void task_began(std::int64_t /*task*/) {}
    // From any thread, when a fault begins and again when it has ended. Must return at once.
    virtual void fault_changed(const FaultPeriod& /*fault*/) {}
    // Its findings and figures become the task's.
    virtual Judgement task_ended(const Timeline& /*timeline*/, const std::stop_token& /*stop*/) { return {}; }

    // Polled from another thread between start() and finish(). A finding heals every fault and ends the
    // campaign with that verdict.
    virtual std::optional<Finding> alarm() { return std::nullopt; }

    // Ends its work. Its findings become the campaign's, and its figures go into result.json under their own
    // names. After a stop request it returns soon.
    virtual Judgement finish(const std::stop_token& stop) = 0;
};

}  // namespace failover
