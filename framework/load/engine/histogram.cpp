#include <cmath>
#include <stdexcept>

#include <failover/load/engine/histogram.hpp>

namespace failover::load {

Histogram::Histogram(const Buckets& buckets, Micros max) : max_(max) {
    for (const auto& [bucket, count] : buckets) {
        if (bucket > bucket_of(never)) {
            throw std::out_of_range("no such bucket");
        }
        add(bucket, count);
    }
}

void Histogram::merge(const Histogram& other) {
    for (std::size_t bucket = other.counts_.size(); bucket-- > 0;) {
        add(bucket, other.counts_[bucket]);
    }
    max_ = std::max(max_, other.max_);
}

Micros Histogram::quantile(double fraction) const {
    const auto rank = std::max(1.0, std::ceil(fraction * static_cast<double>(count_)));
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
        seen += counts_[bucket];
        if (static_cast<double>(seen) >= rank) {
            const std::size_t shift = std::max<std::size_t>(bucket >> precision, 1) - 1;
            const std::uint64_t lowest = (bucket - (shift << precision)) << shift;
            return std::min(max_, Micros(lowest + (std::uint64_t{1} << shift) / 2));
        }
    }
    return {};
}

Histogram::Buckets Histogram::buckets() const {
    Buckets used;
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
        if (counts_[bucket] > 0) {
            used.emplace_back(bucket, counts_[bucket]);
        }
    }
    return used;
}

}  // namespace failover::load
