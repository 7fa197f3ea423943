// Measures what a fault does to packets, without waiting for the system under test to send any. Probes carry
// a peer's address but travel over loopback. They pass the kernel's real hooks and one fault's real rules.
// Thread-safe; it acts in the calling thread's network namespace.
#pragma once

#include <failover/base/time.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover::network {

// What a probe pretends to be, and which chain it is meant for.
struct ProbePath {
    Address peer;
    std::uint16_t port = 0;
    std::uint32_t tag = 0;
};

struct ProbeBurst {
    std::size_t count = 1;
    std::size_t filler_size = 32;
    Duration patience = 0ms;       // how long to wait for probes that a fault holds
    bool needs_originals = false;  // a probe is missing if only a copy of it has come
};

struct Arrival {
    std::size_t sequence = 0;
    Clock::duration transit{};
    bool altered = false;
    bool after_control = false;
};

struct ProbeResult {
    std::vector<Arrival> arrivals;  // in order of arrival, copies included
    std::size_t sent = 0;
    std::size_t missing = 0;
    std::size_t probe_size = 0;  // with its IP header
    Clock::duration elapsed{};   // from the first send to the last arrival
    // An untagged probe, sent last. If even this one is lost, missing probes say nothing about the fault.
    bool control_arrived = false;
};

ProbeResult send_probes(const ProbePath& path, const ProbeBurst& burst);

}  // namespace failover::network
