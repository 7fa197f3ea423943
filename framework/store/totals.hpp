// What the writer and the readers of the table `totals` agree on.
#pragma once

#include <array>
#include <cstdint>

namespace failover {

constexpr std::int64_t minute_ms = 60'000;
constexpr std::int64_t hour_ms = 60 * minute_ms;
constexpr std::int64_t day_ms = 24 * hour_ms;
inline constexpr std::array total_grains{day_ms, hour_ms, minute_ms};
// In the year 2200. No record or query goes beyond it, which keeps a chart to a few thousand bars.
constexpr std::int64_t end_of_time = 7'258'118'400'000;

// Each has a count, a sum and a maximum, in this order.
inline constexpr std::array trend_figures{"longest_outage_ms", "new_leader_ms", "converge_ms"};

constexpr std::int64_t floor_to(std::int64_t time, std::int64_t grain) {
    return time - time % grain;
}

constexpr std::int64_t ceiling_to(std::int64_t time, std::int64_t grain) {
    return floor_to(time + grain - 1, grain);
}

}  // namespace failover
