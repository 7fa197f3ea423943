// An agent, relay or heal command that a signal has stopped keeps its locks, and so can keep the watchdog
// from healing. While a heal is overdue, this resumes such processes, from a thread that those locks cannot
// block. Thread-safe.
#pragma once

#include <atomic>
#include <thread>

#include <machine-failover/host/host.hpp>

namespace failover {

class Waker {
public:
    explicit Waker(std::shared_ptr<const Host> host);

    // A heal is due. Repeating it changes nothing.
    void arm();
    void disarm() { acts_at_ = Instant::max(); }
    bool armed() const { return acts_at_.load() != Instant::max(); }

private:
    void resume_lock_holders() const;

    std::shared_ptr<const Host> host_;
    std::atomic<Instant> acts_at_ = Instant::max();
    std::jthread thread_;
};

}  // namespace failover
