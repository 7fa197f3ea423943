// The search for a small schedule that still fails. It knows nothing of labs or files: it asks Trials. Runs
// in the caller's thread.
#pragma once

#include <failover/shrink/schedule.hpp>

namespace failover::shrink {

// One run of a schedule, on a fresh cluster.
struct Trial {
    int number = 0;
    bool failed = false;  // in the way that is being shrunk
    Schedule ran;         // if it failed: the tasks that it got to, and where and when their actions landed
    Duration took{};
};

struct BestSchedule {
    Schedule schedule;
    int exhibit = 0;  // a trial in which exactly this schedule failed; 0 if there is none
    int runs = 0;
    int failures = 0;
};

class Trials {
public:
    virtual ~Trials() = default;

    // Runs `count` trials side by side. `purpose` says what is being tried. Whatever it throws ends the
    // search.
    virtual std::vector<Trial> run(const Schedule& schedule, int count, const std::string& purpose) = 0;
    // Called whenever the best answer, or what is known of it, has changed.
    virtual void keep(const BestSchedule& answer) = 0;
};

struct Limits {
    Duration budget = 30min;  // the search ends early enough to measure its answer within this
    int tries = 1;            // at least so many trials must pass before a candidate is given up
    int times = 10;           // how many trials measure the answer
    int jobs = 1;
};

enum class Ending { finished, out_of_time, not_reproduced };

// `history` is the failed task, last, and those that came before it.
Ending search(const Schedule& history, Trials& trials, const Limits& limits);

}  // namespace failover::shrink
