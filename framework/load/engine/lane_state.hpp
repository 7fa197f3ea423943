// What the users of one sending thread have in common. It belongs to that thread.
#pragma once

#include <deque>

#include <failover/load/engine/connection.hpp>
#include <failover/load/engine/sample_log.hpp>
#include <failover/load/engine/script.hpp>

namespace failover::load {

// The time since the start of the run.
class RunClock {
public:
    explicit RunClock(Instant zero = {}) : zero_(zero) {}

    Micros now() const { return std::chrono::duration_cast<Micros>(Clock::now() - zero_); }
    // Reads the wall clock, so that from_wall() follows it when it is set. Returns now().
    Micros align();
    Micros from_wall(std::chrono::nanoseconds wall) const {
        return std::chrono::duration_cast<Micros>(wall - wall_zero_);
    }

private:
    Instant zero_;
    std::chrono::nanoseconds wall_zero_{};
};

// Connections that have served their purpose. Each is read until the server closes it too, because closing
// a socket with unread bytes sends a reset.
class Drain {
public:
    void add(Connection connection, std::size_t sampler, Micros until);
    // Counts what it reads as its sampler's extra bytes.
    void poll(Micros now, std::span<char> buffer, std::vector<RequestCounts>& samplers);
    bool empty() const { return entries_.empty(); }

private:
    struct Entry {
        Connection connection;
        std::size_t sampler;
        Micros until;
    };

    std::deque<Entry> entries_;
};

struct LaneState {
    // `whole_plan` and `log` outlive it. `log` may be null.
    LaneState(const Plan& whole_plan, Share share, Routes resolved, SampleRing* log);

    void record(const Sample& sample, std::string_view error = {});

    const Plan& plan;
    Script script;
    Routes routes;
    SampleRing* sample_log;
    Descriptor poll;
    RunClock clock;
    Drain drain;
    Slice slice;
    Micros next_deadline = never;  // no user's deadline is earlier
    std::vector<char> buffer = std::vector<char>(std::size_t{64} << 10);
};

}  // namespace failover::load
