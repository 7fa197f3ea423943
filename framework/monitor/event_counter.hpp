// Counts one of the kernel's performance events in some processes. It belongs to one thread.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/proc.hpp>

namespace failover::monitor {

class EventCounter {
public:
    // As in perf_event_open(2). An ordinary user may count only outside the kernel.
    EventCounter(std::uint32_t type, std::uint64_t event, bool with_kernel)
        : type_(type), event_(event), with_kernel_(with_kernel) {}

    // Counts from now on in each thread of `processes`, and in whatever those go on to start.
    void attach(const Processes& processes);
    // Nothing if the machine has no such counter, or if some thread could not be counted.
    std::optional<std::int64_t> total() const;

private:
    std::uint32_t type_;
    std::uint64_t event_;
    bool with_kernel_;
    std::vector<Descriptor> threads_;
    bool failed_ = false;
};

}  // namespace failover::monitor
