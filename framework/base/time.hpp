// Durations, clocks and interruptible waits. Everything here is thread-safe.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

namespace failover {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
// Deadlines and measurements use this clock, so a jump of the wall clock moves neither.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

// Reads "250ms", "1.5s", "2m", "1h", "7d" or a bare number of milliseconds. Throws InputError.
Duration parse_duration(std::string_view text);
// The shortest text that parse_duration reads back exactly.
std::string format_duration(Duration duration);
// For people: "0.02 s", "12.4 s".
std::string format_seconds(Duration duration);

// The wall clock.
std::int64_t epoch_ms();
// `instant` on the wall clock as that stood at the first call, so a later jump cannot disorder a run's times.
std::int64_t epoch_ms(Instant instant);
// Makes epoch_ms(Instant) agree with another process of this machine, in which epoch_ms(Instant()) is
// `epoch`.
void adopt_epoch(std::int64_t epoch);

Duration between(Instant from, Instant to);
Duration since(Instant from);

// Both return false if `stop` was requested.
bool sleep_until(Instant deadline, const std::stop_token& stop = {});
bool sleep_for(Duration duration, const std::stop_token& stop = {});

// Polls `condition`, at least once, until it holds. Returns false on time-out or stop.
bool wait_for(const std::function<bool()>& condition, Duration timeout, const std::stop_token& stop = {},
              Duration poll = 10ms);

// Throws Interrupted if `stop` was requested.
void throw_if_stopped(const std::stop_token& stop);

}  // namespace failover
