// Follows processes of this machine, with their descendants. It belongs to one thread.
#pragma once

#include <failover/monitor/event_counter.hpp>
#include <failover/monitor/usage.hpp>

namespace failover::monitor {

class Watch {
public:
    // Both take a first reading, and throw InputError if there is no such process.
    explicit Watch(pid_t pid);
    // Every process of that name, and any that takes the name later.
    explicit Watch(const std::string& name);

    // Returns the stretch since the last reading.
    Usage read();
    // Whether it follows a pid, and that process has ended.
    bool gone() const { return root_ && !is_alive(*root_); }
    // Since the first reading, with cycles and instructions from hardware counters where there are any.
    Json figures() const;

private:
    Watch(std::optional<ProcessId> root, const std::string& name, const std::string& missing);

    // Trees of processes, by the start of their roots.
    std::map<std::uint64_t, Processes> find_trees() const;

    std::optional<ProcessId> root_;
    std::string name_;
    Account account_;
    Usage total_;
    Processes counted_;
    EventCounter cycles_;
    EventCounter instructions_;
};

}  // namespace failover::monitor
