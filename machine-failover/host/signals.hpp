// Signalling several processes and seeing the result. Thread-safe.
#pragma once

#include <failover/base/proc.hpp>

namespace failover {

void signal_all(const Processes& processes, int number);
// Whether all had ended within `timeout`.
bool await_exit(const Processes& processes, Duration timeout);
// SIGKILL, children before their parents. Returns whether all have ended.
bool kill_all(const Processes& processes, Duration timeout = 10s);

// For evidence.
std::vector<pid_t> pids_of(const Processes& processes);

}  // namespace failover
