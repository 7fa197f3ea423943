#include <algorithm>

#include <failover/history/outages.hpp>

namespace failover::history {

void OutageMeter::success(Time time) {
    gap_until(time);
    last_ = std::max(last_, time);
}

void OutageMeter::finish(Time time) {
    gap_until(time);
}

void OutageMeter::gap_until(Time time) {
    const Span gap{last_, time};
    longest_ = std::max(longest_, gap.length());
    if (gap.length() < shortest_) {
        return;
    }
    outages_.push_back(gap);
    if (outages_.size() > capacity) {
        outages_.erase(std::ranges::min_element(outages_, {}, &Span::length));
    }
}

Time time_outside(const Span& span, std::vector<Span> excused) {
    std::ranges::sort(excused, {}, &Span::from);
    Time outside{};
    Time reached = span.from;
    for (const Span& excuse : excused) {
        outside += std::clamp(excuse.from, reached, span.to) - reached;
        reached = std::clamp(excuse.to, reached, span.to);
    }
    return outside + (span.to - reached);
}

}  // namespace failover::history
