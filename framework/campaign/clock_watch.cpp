#include <fmt/core.h>

#include <failover/base/proc.hpp>
#include <failover/campaign/clock_watch.hpp>
#include <failover/record/event.hpp>

namespace failover {
namespace {

// A leap second stays under it, and a time daemon's slewing moves all three clocks alike.
constexpr Duration smallest_jump = 2s;

// A thread that lost the processor between two of the clocks would seem to have seen a jump.
ClockReading read_clocks() {
    while (true) {
        const Instant began = Clock::now();
        const ClockReading reading{between({}, began), uptime(), Duration(epoch_ms())};
        if (since(began) < 100ms) {
            return reading;
        }
    }
}

std::string in_whole_seconds(Duration duration) {
    return format_duration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(duration)));
}

}  // namespace

std::optional<Finding> disturbance_between(const ClockReading& before, const ClockReading& after,
                                           Duration lease) {
    const Duration passed = after.steady - before.steady;
    if (const Duration asleep = after.since_boot - before.since_boot - passed; asleep >= smallest_jump) {
        return Finding{Verdict::inconclusive, "controller-suspended",
                       "the controller's machine was suspended for " + in_whole_seconds(asleep)};
    }
    if (const Duration jump = after.wall - before.wall - passed; std::chrono::abs(jump) >= smallest_jump) {
        return Finding{Verdict::inconclusive, "clock-jumped",
                       fmt::format("the controller's clock jumped {} by {}; the run's times ignore the jump",
                                   jump > 0ms ? "forward" : "back", in_whole_seconds(jump))};
    }
    if (passed > lease) {
        return Finding{Verdict::inconclusive, "controller-suspended",
                       fmt::format("the controller stood still for {}, which is longer than action.lease",
                                   format_seconds(passed))};
    }
    return std::nullopt;
}

ClockWatch::ClockWatch(EventSink& events, Duration lease)
    : thread_([&events, lease, last = read_clocks()](const std::stop_token& done) mutable {
          for (bool more = true; more;) {
              more = sleep_for(100ms, done);
              const ClockReading now = read_clocks();
              if (const auto finding = disturbance_between(std::exchange(last, now), now, lease)) {
                  events.note(finding->message);
                  event::emit(events, event::Found{*finding});
              }
          }
      }) {}

}  // namespace failover
