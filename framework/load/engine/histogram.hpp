// Latencies, counted in buckets less than 0.8% wide. Merging loses nothing. A plain value.
#pragma once

#include <bit>

#include <failover/load/plan/profile.hpp>

namespace failover::load {

class Histogram {
public:
    // The buckets in use, each with its count.
    using Buckets = std::vector<std::pair<std::size_t, std::uint64_t>>;

    Histogram() = default;
    // Throws std::out_of_range for a bucket that no latency falls in.
    Histogram(const Buckets& buckets, Micros max);

    void record(Micros latency) {
        add(bucket_of(latency), 1);
        max_ = std::max(max_, latency);
    }
    void merge(const Histogram& other);

    std::uint64_t count() const { return count_; }
    Micros max() const { return max_; }
    // The least latency that `fraction` of the samples do not exceed, within 0.4%. 0 with no samples.
    Micros quantile(double fraction) const;
    Buckets buckets() const;

private:
    // Each doubling of the latency has 2^precision buckets.
    static constexpr unsigned precision = 7;

    static std::size_t bucket_of(Micros latency) {
        const auto value = static_cast<std::uint64_t>(latency.count());
        const std::uint64_t shift = std::bit_width(value >> (precision + 1));
        return (shift << precision) + (value >> shift);
    }

    void add(std::size_t bucket, std::uint64_t count) {
        if (bucket >= counts_.size()) {
            counts_.resize(bucket + 1);
        }
        counts_[bucket] += count;
        count_ += count;
    }

    std::vector<std::uint64_t> counts_;
    std::uint64_t count_ = 0;
    Micros max_{};
};

}  // namespace failover::load
