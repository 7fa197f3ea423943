// Turns a run's slices into its series, events, protective stops and results. Thread-safe.
#pragma once

#include <atomic>

#include <failover/core/events.hpp>
#include <failover/load/plan/plan.hpp>
#include <failover/load/run/fault_windows.hpp>
#include <failover/load/run/gate.hpp>
#include <failover/load/run/guard.hpp>
#include <failover/load/run/series.hpp>

namespace failover::load {

class Recorder {
public:
    // Writes `directory`/load.csv. `events` outlives it.
    Recorder(const Plan& plan, const Options& options, const fs::path& directory, EventSink& events,
             Instant zero);

    // Takes each slice in turn.
    void add(const Slice& slice);
    // Requests ceased to fall due at `time`, earlier than planned.
    void note_end(Micros time);
    FaultWindows& faults() { return faults_; }
    // Never waits.
    void note_majority_down(bool down) { majority_down_ = down; }

    // The protective stop, once one has tripped.
    std::optional<Finding> alarm() const;
    // Whether the figures have passed `time`, and no outage from before it is still open.
    bool recovered_since(Micros time) const;

    // These five are the Gate's.
    bool has_baseline() const;
    void begin_task();
    Judgement judge_task(std::int64_t task);
    std::vector<Finding> judge_since_task();
    std::vector<Finding> judge_whole();
    // Why no request has succeeded so far; nothing if one has.
    std::optional<std::string> why_no_success() const;
    // The whole run's figures and findings. The thresholds are left out if its tasks were judged.
    Judgement judge_run() const;

private:
    struct SamplerRecord {
        std::string name;
        OutageMeter outages;
        Traffic second;
        Traffic run;
    };

    void end_second(const Slice& last);
    std::optional<Finding> stop_finding() const;
    Json generator_figures() const;

    const Thresholds thresholds_;
    EventSink& events_;
    const std::int64_t epoch_zero_;
    FaultWindows faults_;
    std::atomic<bool> majority_down_ = false;

    mutable std::mutex mutex_;
    Series series_;
    Guard guard_;
    std::vector<SamplerRecord> samplers_;
    OutageMeter outages_;  // of all samplers together
    Traffic run_;
    Gate gate_;
    Micros reached_{};
    Micros end_;
    Second second_;
    Strain strain_;
    std::uint64_t dropped_samples_ = 0;
    Strings problems_;
    std::optional<Stop> stop_;
};

}  // namespace failover::load
