#include <array>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>
#include <failover/base/time.hpp>

namespace failover {
namespace {

constexpr std::array<std::pair<std::string_view, Duration>, 5> duration_units{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
// Keeps every deadline far inside the range of the clock's 64-bit nanoseconds.
constexpr Duration longest_duration = 3650 * 24h;

// The wall clock's time at the steady clock's zero.
std::atomic<std::int64_t>& steady_epoch() {
    static std::atomic<std::int64_t> epoch = epoch_ms() - since({}).count();
    return epoch;
}

}  // namespace

Duration parse_duration(std::string_view text) {
    const auto quantity = parse_quantity(text);
    for (const auto& [unit, length] : duration_units) {
        if (quantity && unit == (quantity->unit.empty() ? "ms" : quantity->unit)) {
            const double milliseconds = quantity->amount * static_cast<double>(length.count());
            if (milliseconds > static_cast<double>(longest_duration.count())) {
                throw InputError(fmt::format("'{}' is longer than the limit of 3650d", text));
            }
            if (milliseconds > 0 && milliseconds < 1) {
                throw InputError(fmt::format("'{}' is less than a millisecond; is its unit missing?", text));
            }
            return Duration(std::llround(milliseconds));
        }
    }
    throw InputError(fmt::format("'{}' is not a duration such as 500ms, 10s, 5m, 2h or 1d", text));
}

std::string format_duration(Duration duration) {
    for (const auto& [unit, length] : duration_units) {
        if (duration >= length && duration % length == 0ms) {
            return fmt::format("{}{}", duration / length, unit);
        }
    }
    return "0s";
}

std::string format_seconds(Duration duration) {
    return fmt::format("{:.{}f} s", std::chrono::duration<double>(duration).count(), duration < 10s ? 2 : 1);
}

std::int64_t epoch_ms() {
    return std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::int64_t epoch_ms(Instant instant) {
    return steady_epoch() + between({}, instant).count();
}

void adopt_epoch(std::int64_t epoch) {
    steady_epoch() = epoch;
}

Duration between(Instant from, Instant to) {
    return std::chrono::duration_cast<Duration>(to - from);
}

Duration since(Instant from) {
    return between(from, Clock::now());
}

bool sleep_until(Instant deadline, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, deadline, [] { return false; });
    return !stop.stop_requested();
}

bool sleep_for(Duration duration, const std::stop_token& stop) {
    return sleep_until(Clock::now() + duration, stop);
}

bool wait_for(const std::function<bool()>& condition, Duration timeout, const std::stop_token& stop,
              Duration poll) {
    const Instant deadline = Clock::now() + timeout;
    while (!condition()) {
        if (Clock::now() >= deadline || !sleep_until(std::min(deadline, Clock::now() + poll), stop)) {
            return false;
        }
    }
    return true;
}

void throw_if_stopped(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Interrupted();
    }
}

}  // namespace failover
