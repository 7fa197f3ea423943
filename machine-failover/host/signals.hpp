// Signalling several processes and seeing the result. Thread-safe.
#pragma once

#include <failover/base/proc.hpp>

namespace failover {

void signal_all(const Processes& processes, int number);
// SIGSTOP for every thread. The kernel gives a process's signal to one thread, and the others would run on
// while that one waits for a disk or a tracer. One SIGCONT for the process undoes it all.
void stop_all(const Processes& processes);
// Whether all had ended within `timeout`.
bool await_exit(const Processes& processes, Duration timeout);
// SIGKILL, children before their parents. Returns whether all have ended.
bool kill_all(const Processes& processes, Duration timeout = 10s);

// For evidence.
std::vector<pid_t> pids_of(const Processes& processes);

}  // namespace failover
