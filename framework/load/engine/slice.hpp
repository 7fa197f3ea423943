// What a run measures, in tenths of a second that can be added up across time, threads and machines.
// Plain values.
#pragma once

#include <optional>

#include <failover/base/text.hpp>
#include <failover/load/engine/failure.hpp>
#include <failover/load/engine/histogram.hpp>

namespace failover::load {

constexpr Micros slice_length = 100ms;
constexpr std::int64_t slices_per_second = 1s / slice_length;

// One finished request.
struct Sample {
    Micros due{};
    Micros connected{};  // when it had a connection
    Micros first_byte{};
    Micros finished{};
    std::uint32_t bytes_sent = 0;
    std::uint32_t bytes_received = 0;
    std::uint32_t user = 0;
    std::uint16_t status = 0;
    std::uint8_t sampler = 0;
    std::optional<Failure> failure;
};

// Requests, counted when they finished. The latencies are those of all, failed or not.
struct RequestCounts {
    Histogram latency;
    std::array<std::uint64_t, failure_names.size()> failures{};
    std::string first_error;
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    std::uint64_t extra_bytes = 0;  // that came after a whole reply

    Micros earliest_due = never;  // this one also covers requests that have not finished yet
    Micros first_success = never;
    Micros last_success = -never;
    Micros last_failure = -never;

    std::uint64_t requests() const { return latency.count(); }
    std::uint64_t errors() const;
    std::uint64_t successes() const { return requests() - errors(); }

    void add(const Sample& sample, std::string_view error);
    void merge(const RequestCounts& other);
};

// For how long the generator, and not the server, held the load back.
struct Strain {
    Micros cpu{};          // a sending thread used all of a core
    Micros late{};         // a sending thread did not get to run
    Micros connections{};  // replies came, but requests queued for want of a free connection

    // Of two that are side by side in time.
    void take_worst(const Strain& other);
};

struct Slice {
    std::int64_t index = 0;
    std::vector<RequestCounts> samplers;  // in the plan's order; may be empty
    std::uint64_t waiting = 0;            // requests that were due and unfinished at its end
    Strain strain;
    std::uint64_t dropped_samples = 0;  // that the sample log could not keep
    Strings problems;                   // why some of the load was not applied
    // Set in a generator's last slice: when requests ceased to fall due.
    std::optional<Micros> ended;

    // Adds another generator's share of the same time.
    void merge(const Slice& other);
    RequestCounts total() const;
};

}  // namespace failover::load
