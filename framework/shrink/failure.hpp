// What a run directory says about its failure. Functions that only read; they throw InputError.
#pragma once

#include <failover/core/topology.hpp>
#include <failover/shrink/schedule.hpp>

namespace failover::shrink {

struct Failure {
    std::string kind;  // of the finding, such as "lost-write"
    std::int64_t task = 0;
    bool between_tasks = false;  // it showed only after that task had passed
    // The failed task, last, and those before it, aimed as a replay would aim them. Earlier tasks that failed
    // are left out, or their failure would be taken for this one.
    Schedule history;
};

// The failure of `task`, or without one the run's first.
Failure read_failure(const fs::path& run_dir, std::optional<std::int64_t> task, const Topology& topology,
                     bool by_name);

// `planned`, as far as the run of it in `run_dir` got, with where and when each action landed.
Schedule as_it_ran(Schedule planned, const fs::path& run_dir);

}  // namespace failover::shrink
