// Renews one fault's lease on one node, from a thread of its own, for as long as this object lives. So the
// lease holds however long other nodes take to apply or heal the same fault. Its methods belong to one
// thread.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include <failover/core/action.hpp>

namespace failover {

class LeaseKeeper {
public:
    // The agent has just granted the lease. `call` must outlive this object.
    LeaseKeeper(const ActionCall& call, std::string id, std::string type, std::string node);

    // Has the lease renewed now, and waits for the answer.
    void renew_now();
    // Why the fault has ended, or empty if it is in force as far as is known.
    std::string lapse() const;
    // Ends the renewals. Returns the agent's latest answer that made no sense, if there was one.
    std::string stop();

private:
    struct Renewal {
        std::string lapse;
        std::string garbled;
    };

    void keep(const std::stop_token& done);
    Renewal renew(const std::stop_token& done);

    const ActionCall& call_;
    std::string id_;
    std::string type_;
    std::string node_;
    Duration term_;
    Instant expires_;           // the keeping thread's alone
    mutable std::mutex mutex_;  // guards the following
    std::condition_variable_any changed_;
    std::uint64_t renewals_begun_ = 0;
    std::uint64_t renewals_done_ = 0;
    std::uint64_t renewals_wanted_ = 0;
    Renewal latest_;
    std::jthread thread_;
};

}  // namespace failover
