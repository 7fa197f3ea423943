// Holds the load to its thresholds: in each task, during its faults, in the time after it, and over the whole
// run. One thread at a time calls it.
#pragma once

#include <deque>

#include <failover/load/run/traffic.hpp>

namespace failover::load {

class Gate {
public:
    explicit Gate(const Options& options)
        : thresholds_(options.thresholds), baseline_length_(options.baseline) {}

    // Takes each slice in turn, which ends at `reached`.
    void add(const Traffic& slice, Micros reached, bool faulted);

    // Whether the load has succeeded for load.baseline. What came before that is the service's warm-up, and
    // is not judged.
    bool has_baseline() const { return has_baseline_; }
    bool is_warming_up() const { return baseline_length_ > 0us && !has_baseline_ && !task_; }
    bool has_tasks() const { return task_.has_value(); }
    const Traffic& task() const { return task_.value(); }

    void begin_task();
    std::vector<Finding> judge_task(std::int64_t task);
    // Judges the last task once more, if it passed, with all that has come since. The time after a task may
    // be too short to be judged alone.
    std::vector<Finding> judge_since_task();
    // Empty if a part of the run has already broken a threshold.
    std::vector<Finding> judge_whole();

    // For each threshold that is set: its `limit`, the figure of the `run`, and the `worst` of a task or its
    // faults.
    Json figures() const;

private:
    void follow_slowest_second(const Traffic& slice, bool faulted);
    void note_worst(const std::string& name, double value);
    std::vector<Finding> judge_part(const Traffic& traffic, const std::string& prefix);

    Thresholds thresholds_;
    Micros baseline_length_;
    bool has_baseline_ = false;
    Traffic trial_;  // what may become the baseline
    Traffic whole_;
    Traffic since_baseline_;
    std::optional<Traffic> judged_whole_;  // as judge_whole() saw it
    std::optional<Traffic> task_;
    Traffic during_faults_;  // of that task
    Micros faults_ended_{};
    // The answers to a frozen server's backlog make up for the freeze in any longer time, so the throughput
    // during faults is that of their slowest second.
    std::deque<Traffic> faulted_second_;
    std::optional<Traffic> slowest_second_;
    std::optional<std::int64_t> passed_task_;  // the last one, until the time after it is judged
    bool breached_ = false;
    std::map<std::string, double> worst_;
};

}  // namespace failover::load
