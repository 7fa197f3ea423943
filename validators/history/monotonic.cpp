#include <failover/history/monotonic.hpp>

namespace failover::history {

Sequence::Number Sequence::number_of(const Call& call) {
    static_assert(std::numeric_limits<Number>::digits >= 64);
    return call.value.get<Number>();
}

void Sequence::began(Position invoked) {
    floors_[invoked] = results_.empty() ? nullptr : results_.rbegin()->second;
}

std::optional<Violation> Sequence::ended(const Call& call) {
    const Shared floor = floors_.extract(call.invoked).mapped();
    if (!call.ok()) {
        return std::nullopt;
    }
    const Number number = number_of(call);
    std::optional<Violation> violation;
    if (const auto same = results_.find(number); same != results_.end()) {
        violation = {Anomaly::duplicate, {*same->second, call}};
    } else if (floor && number < number_of(*floor)) {
        violation = {Anomaly::went_backwards, {*floor, call}};
    } else {
        results_[number] = std::make_shared<const Call>(call);
    }
    // Whatever repeats a result below every open call's floor also goes backwards, and is caught that way.
    if (const Shared lowest = floors_.empty() ? results_.rbegin()->second : floors_.begin()->second) {
        results_.erase(results_.begin(), results_.find(number_of(*lowest)));
    }
    return violation;
}

}  // namespace failover::history
