#include <cmath>

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <failover/monitor/event_counter.hpp>

namespace failover::monitor {
namespace {

// Two counters then leave room under the usual limit of 1024 descriptors.
constexpr std::size_t most_counted_threads = 480;

}  // namespace

void EventCounter::attach(const Processes& processes) {
    perf_event_attr wanted{.type = type_, .size = sizeof wanted, .config = event_};
    wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    wanted.inherit = 1;
    wanted.exclude_kernel = with_kernel_ ? 0 : 1;
    wanted.exclude_hv = 1;
    for (const ProcessId& process : processes) {
        std::error_code gone;
        for (fs::directory_iterator thread(fmt::format("/proc/{}/task", process.pid), gone);
             !failed_ && !gone && thread != end(thread); thread.increment(gone)) {
            const pid_t id = std::stoi(thread->path().filename());
            Descriptor counter(
                static_cast<int>(syscall(SYS_perf_event_open, &wanted, id, -1, -1, PERF_FLAG_FD_CLOEXEC)));
            failed_ = (!counter && errno != ESRCH) || threads_.size() == most_counted_threads;
            if (counter) {
                threads_.push_back(std::move(counter));
            }
        }
    }
}

std::optional<std::int64_t> EventCounter::total() const {
    double sum = 0;
    for (const Descriptor& thread : threads_) {
        struct {
            std::uint64_t count;
            std::uint64_t enabled;
            std::uint64_t running;
        } reading{};
        if (read(thread.get(), &reading, sizeof reading) != sizeof reading ||
            (reading.enabled > 0 && reading.running == 0)) {
            return std::nullopt;
        }
        // Events take turns when the processor has too few counters.
        sum += static_cast<double>(reading.count) * static_cast<double>(reading.enabled) /
               static_cast<double>(std::max<std::uint64_t>(reading.running, 1));
    }
    return failed_ || threads_.empty() ? std::nullopt : std::optional(std::llround(sum));
}

}  // namespace failover::monitor
