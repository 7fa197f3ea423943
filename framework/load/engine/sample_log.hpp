// Writes each request as a line in JMeter's JTL format, from a thread of its own. One thread calls it.
#pragma once

#include <deque>
#include <thread>

#include <failover/load/engine/ring.hpp>
#include <failover/load/engine/slice.hpp>
#include <failover/load/plan/plan.hpp>

namespace failover::load {

using SampleRing = Ring<Sample, std::size_t{1} << 16>;

struct SampleLogOptions {
    std::string file;         // empty: no log
    std::uint64_t limit = 0;  // in bytes
};

class SampleLog {
public:
    // Throws InputError if the file cannot be made.
    SampleLog(const Plan& plan, const SampleLogOptions& options);

    // For one sending thread, before start(). Owned by the log.
    SampleRing* add_ring() { return &rings_.emplace_back(); }
    void start(Instant zero);
    // Writes what is left. Returns how many samples did not fit in the file, or on its disk.
    std::uint64_t finish();

private:
    void empty_rings();
    void add_line(const Sample& sample);
    void flush();

    Descriptor file_;
    std::uint64_t limit_;
    Strings labels_;
    Strings endings_;  // the columns of each sampler that never change
    Micros epoch_zero_{};
    std::deque<SampleRing> rings_;
    std::vector<char> text_;
    char* end_;
    std::uint64_t lines_ = 0;    // in text_
    std::uint64_t written_ = 0;  // in bytes
    std::uint64_t dropped_ = 0;
    std::jthread thread_;
};

}  // namespace failover::load
