#include <fmt/core.h>

#include <failover/load/run/guard.hpp>

namespace failover::load {
namespace {

// Requests that a fault caught time out a little after it.
constexpr Duration aftermath = 10s;

}  // namespace

std::optional<Stop> Guard::add(const Second& second) {
    if (second.faulted || since_fault_) {
        since_fault_ = second.faulted ? 0s : *since_fault_ + 1s;
    }
    const bool failing = too_many_errors(second);
    const bool slow = too_slow(second);
    if (failing) {
        return Stop{"too_many_errors",
                    fmt::format("{:.0f} of {:.0f} requests failed in {:.0f} s", failing_.errors,
                                failing_.errors + failing_.successes, failing_.seconds)};
    }
    if (slow) {
        return Stop{"too_low_tps",
                    fmt::format("{:.0f} requests succeeded in {:.0f} s, fewer than {} a second",
                                slow_.successes, slow_.seconds, rules_.min_tps)};
    }
    return std::nullopt;
}

void Guard::extend(Streak& streak, const Second& second) const {
    // One bad second just before a fault may be chance.
    streak.excused |= streak.seconds < 2 && since_fault_ && *since_fault_ <= aftermath;
    streak.successes += static_cast<double>(second.successes);
    streak.errors += static_cast<double>(second.errors);
    streak.seconds += 1;
    streak.against_budget += second.majority_down ? 0s : 1s;
}

bool Guard::has_outlasted(const Streak& streak, Duration window) const {
    return streak.seconds * 1s >= window && (!streak.excused || streak.against_budget > rules_.outage_budget);
}

bool Guard::too_many_errors(const Second& second) {
    const auto errors = static_cast<double>(second.errors);
    const double requests = errors + static_cast<double>(second.successes);
    if (rules_.error_ratio == 0 || (failing_.seconds == 0 && errors == 0)) {
        return false;
    }
    extend(failing_, second);
    // A second that is only a little better may be chance.
    if (errors < requests * rules_.error_ratio / 2 ||
        failing_.errors < (failing_.errors + failing_.successes) * rules_.error_ratio) {
        failing_ = {};
    }
    return errors > 0 && errors >= requests * rules_.error_ratio &&
           has_outlasted(failing_, rules_.error_window);
}

bool Guard::too_slow(const Second& second) {
    if (second.successes + second.errors + second.waiting == 0) {
        return false;
    }
    extend(slow_, second);
    if (slow_.successes >= slow_.seconds * rules_.min_tps ||
        static_cast<double>(second.successes) >= std::max(2.0, rules_.min_tps)) {
        slow_ = {};
    }
    return has_outlasted(slow_, rules_.tps_window);
}

}  // namespace failover::load
