// Reads and writes during one task, and then judges what it saw. The campaign makes one for each task and
// calls it from one thread, in the order below. Destruction stops its clients at any point.
#pragma once

#include <failover/core/timeline.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

class DataValidator {
public:
    virtual ~DataValidator() = default;

    // Starts the clients. `task` is the task's timestamp.
    virtual void start(std::int64_t task) = 0;

    // Waits until enough operations have succeeded since this call to count as evidence. Called before the
    // first fault, and again after recovery. Returns false on time-out or stop.
    virtual bool await_successes(Duration timeout, const std::stop_token& stop) = 0;

    // Ends the clients' work.
    virtual void stop() = 0;

    // Makes the final read, if the cluster recovered, and judges. If it did not, the campaign reports that
    // itself. After a stop request this returns soon, with what is known without a final read.
    virtual Judgement verdict(const Timeline& timeline, const std::stop_token& stop) = 0;
};

}  // namespace failover
