#include <array>
#include <set>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/campaign/hours.hpp>

namespace failover {
namespace {

constexpr int seconds_in_day = 24 * 3600;

cctz::time_point<cctz::seconds> moment_of(std::int64_t time) {
    return cctz::time_point<cctz::seconds>(cctz::seconds(time));
}

std::optional<std::size_t> day_named(const std::string& name) {
    constexpr std::array<std::string_view, 7> names{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
    for (std::size_t day = 0; day < names.size(); ++day) {
        if (name.size() >= 3 && names[day].starts_with(name)) {
            return day;
        }
    }
    return std::nullopt;
}

std::optional<int> seconds_after_midnight(const std::string& text) {
    Strings parts = split(text, ':');
    if (parts.size() < 2 || parts.size() > 3) {
        return std::nullopt;
    }
    parts.resize(3, "0");
    int total = 0;
    for (const std::string& part : parts) {
        const int value = parse_number<int>(part).value_or(-1);
        if (value < 0 || value > 59) {
            return std::nullopt;
        }
        total = total * 60 + value;
    }
    return total <= seconds_in_day ? std::optional(total) : std::nullopt;
}

// "Mon – Fri, 09:00 to 17:00" gives "Mon-Fri" and "09:00-17:00".
Strings words_of_hours(std::string text) {
    const auto separates = [](char letter) { return contains(std::string_view(",;\t\r\n"), letter); };
    std::ranges::replace_if(text, separates, ' ');
    for (const std::string_view dash : {"–", " to ", " -", "- "}) {
        for (std::size_t at = 0; (at = text.find(dash)) != std::string::npos;) {
            text.replace(at, dash.size(), "-");
        }
    }
    return split(text, ' ');
}

}  // namespace

std::optional<Hours::Days> Hours::parse_days(const std::string& word) {
    const Strings ends = split(word == "weekdays"   ? "mon-fri"
                               : word == "weekends" ? "sat-sun"
                               : word == "daily"    ? "mon-sun"
                                                    : word,
                               '-');
    if (ends.empty() || ends.size() > 2 || !day_named(ends.front()) || !day_named(ends.back())) {
        return std::nullopt;
    }
    Days days;
    for (std::size_t day = *day_named(ends.front()); !days[*day_named(ends.back())]; day = (day + 1) % 7) {
        days.set(day);
    }
    return days;
}

Hours::Window Hours::parse_window(Days days, const std::string& word) {
    const Strings ends = split(word, '-');
    const std::optional<int> from = seconds_after_midnight(ends.front());
    const std::optional<int> to = seconds_after_midnight(ends.back());
    if (ends.size() != 2 || !from || !to || *from == *to || *from == seconds_in_day) {
        throw InputError(fmt::format("'{}' is not a span of time such as 09:00-17:00", word));
    }
    return {days, *from, *to < *from ? *to + seconds_in_day : *to};
}

Hours::Hours(std::string_view text) {
    const Strings words = words_of_hours(std::string(text));
    Days days = Days().set();
    bool days_unused = false;
    for (const std::string& word : words) {
        if (const std::optional<Days> named = parse_days(lower(word))) {
            days = std::exchange(days_unused, true) ? days | *named : *named;
        } else if (word.front() >= '0' && word.front() <= '9') {
            windows_.push_back(parse_window(days, word));
            days_unused = false;
        } else if (&word != &words.back()) {
            throw InputError(fmt::format(
                "'{}' is not a day; write the hours as in 'Mon-Fri 09:00-17:00 Europe/Berlin'", word));
        } else if (!cctz::load_time_zone(word, &zone_)) {
            throw InputError(
                fmt::format("'{}' is neither a day nor a time zone such as Europe/Berlin", word));
        }
    }
    if (days_unused && windows_.empty()) {
        windows_.push_back({days, 0, seconds_in_day});
    } else if (days_unused || windows_.empty()) {
        throw InputError("write days and then their hours, as in 'Mon-Fri 09:00-17:00 Europe/Berlin'");
    }
}

bool Hours::open_at(std::int64_t time) const {
    const cctz::civil_second local = cctz::convert(moment_of(time), zone_);
    const auto today = static_cast<std::size_t>(cctz::get_weekday(cctz::civil_day(local)));
    const int second = local.hour() * 3600 + local.minute() * 60 + local.second();
    return std::ranges::any_of(windows_, [&](const Window& window) {
        return (window.days[today] && window.from <= second && second < window.to) ||
               (window.days[(today + 6) % 7] && second + seconds_in_day < window.to);
    });
}

std::optional<std::int64_t> Hours::next_change(std::int64_t time) const {
    // Where the clocks change, a local time comes twice or never, and the change itself may open or close.
    std::set<std::int64_t> candidates;
    const cctz::civil_day today(cctz::convert(moment_of(time), zone_));
    for (int day = -1; day <= 15; ++day) {
        for (const Window& window : windows_) {
            for (const int edge : {window.from, window.to}) {
                const auto found = zone_.lookup(cctz::civil_second(today + day) + edge);
                for (const auto& moment : {found.pre, found.trans, found.post}) {
                    candidates.insert(moment.time_since_epoch().count());
                }
            }
        }
    }
    const auto change = std::find_if(candidates.upper_bound(time), candidates.end(),
                                     [&](std::int64_t later) { return open_at(later) != open_at(time); });
    return change == candidates.end() ? std::nullopt : std::optional(*change);
}

std::string Hours::describe(std::int64_t time) const {
    return cctz::format("%a %Y-%m-%d %H:%M:%S %Z", moment_of(time), zone_);
}

}  // namespace failover
