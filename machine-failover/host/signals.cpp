#include <csignal>

#include <machine-failover/host/signals.hpp>
#include <machine-failover/tracer/tracer.hpp>

namespace failover {

void signal_all(const Processes& processes, int number) {
    for (const ProcessId& process : processes) {
        send_signal(process, number);
    }
}

void stop_all(const Processes& processes) {
    for (const ProcessId& process : processes) {
        if (send_signal(process, SIGSTOP)) {
            for (const pid_t thread : threads_of({process})) {
                tgkill(process.pid, thread, SIGSTOP);
            }
        }
    }
}

bool await_exit(const Processes& processes, Duration timeout) {
    return wait_for([&] { return std::ranges::none_of(processes, is_alive); }, timeout, {}, 1ms);
}

bool kill_all(const Processes& processes, Duration timeout) {
    // The death of a parent sends SIGHUP and SIGCONT to its stopped children, which could then act.
    signal_all({processes.rbegin(), processes.rend()}, SIGKILL);
    return await_exit(processes, timeout);
}

std::vector<pid_t> pids_of(const Processes& processes) {
    std::vector<pid_t> pids;
    for (const ProcessId& process : processes) {
        pids.push_back(process.pid);
    }
    return pids;
}

}  // namespace failover
