// The faults of earlier tasks whose damage may still be there, such as a corrupt file that is not read until
// the next restart. Its size is bounded by the distinct faults. Thread-safe.
#pragma once

#include <mutex>

#include <failover/campaign/action_result.hpp>

namespace failover {

class LastingDamage {
public:
    // Takes note of a task that has been judged.
    void add(const TaskResult& task, bool failed);

    // For a failure in or after the task `failed`: names the earlier faults in the finding's witness.
    // For a service that is `dead`, the fault that last restarted it is suspect too.
    event::EarlierDamage explain(Finding& failure, std::int64_t failed, const std::vector<Reach>& dead) const;

private:
    struct Suspect {
        std::int64_t task = 0;
        PlannedAction plan;
        Reach reach;
        std::string description;
        bool until_restart = false;  // a service that starts and converges shows that its files are whole
        bool if_dead = false;        // it only began the service's present process
    };

    mutable std::mutex mutex_;
    std::vector<Suspect> suspects_;  // the oldest first
};

}  // namespace failover
