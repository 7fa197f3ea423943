#include <numeric>

#include <failover/load/engine/slice.hpp>

namespace failover::load {

std::uint64_t RequestCounts::errors() const {
    return std::reduce(failures.begin(), failures.end());
}

void RequestCounts::add(const Sample& sample, std::string_view error) {
    latency.record(sample.finished - sample.due);
    bytes_sent += sample.bytes_sent;
    bytes_received += sample.bytes_received;
    earliest_due = std::min(earliest_due, sample.due);
    if (sample.failure) {
        ++failures[static_cast<std::size_t>(*sample.failure)];
        last_failure = std::max(last_failure, sample.finished);
        if (first_error.empty()) {
            first_error = error;
        }
    } else {
        first_success = std::min(first_success, sample.finished);
        last_success = std::max(last_success, sample.finished);
    }
}

void RequestCounts::merge(const RequestCounts& other) {
    latency.merge(other.latency);
    std::ranges::transform(failures, other.failures, failures.begin(), std::plus());
    if (first_error.empty()) {
        first_error = other.first_error;
    }
    bytes_sent += other.bytes_sent;
    bytes_received += other.bytes_received;
    extra_bytes += other.extra_bytes;
    earliest_due = std::min(earliest_due, other.earliest_due);
    first_success = std::min(first_success, other.first_success);
    last_success = std::max(last_success, other.last_success);
    last_failure = std::max(last_failure, other.last_failure);
}

void Strain::take_worst(const Strain& other) {
    cpu = std::max(cpu, other.cpu);
    late = std::max(late, other.late);
    connections = std::max(connections, other.connections);
}

void Slice::merge(const Slice& other) {
    samplers.resize(std::max(samplers.size(), other.samplers.size()));
    for (std::size_t sampler = 0; sampler < other.samplers.size(); ++sampler) {
        samplers[sampler].merge(other.samplers[sampler]);
    }
    waiting += other.waiting;
    strain.take_worst(other.strain);
    dropped_samples += other.dropped_samples;
    problems.insert(problems.end(), other.problems.begin(), other.problems.end());
}

RequestCounts Slice::total() const {
    RequestCounts sum;
    for (const RequestCounts& tally : samplers) {
        sum.merge(tally);
    }
    return sum;
}

}  // namespace failover::load
