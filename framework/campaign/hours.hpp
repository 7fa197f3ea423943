// schedule.hours: when faults may be in force. Times are epoch seconds. Never changes once made, so threads
// may share it.
#pragma once

#include <bitset>
#include <optional>

#include <cctz/time_zone.h>

#include <failover/base/text.hpp>

namespace failover {

class Hours {
public:
    // Reads "Mon-Fri 09:00-17:00, Sat 22:00-02:00 Europe/Berlin". Throws InputError.
    explicit Hours(std::string_view text);

    bool open_at(std::int64_t time) const;
    // When they next open or close after `time`. Nothing if they never do.
    std::optional<std::int64_t> next_change(std::int64_t time) const;
    // "Mon 2026-03-30 09:00:00 CEST".
    std::string describe(std::int64_t time) const;

private:
    using Days = std::bitset<7>;  // from Monday

    // In seconds after the midnight that begins one of `days`; `to` may lie in the day after.
    struct Window {
        Days days;
        int from;
        int to;
    };

    static std::optional<Days> parse_days(const std::string& word);
    static Window parse_window(Days days, const std::string& word);

    std::vector<Window> windows_;
    cctz::time_zone zone_ = cctz::local_time_zone();
};

}  // namespace failover
