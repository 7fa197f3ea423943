// What a hunt does with a new find, one lab at a time: it tries the workload with no fault, confirms the
// failure on a fresh lab, and shrinks it. Belongs to one thread.
#pragma once

#include <failover/hunt/hunt_record.hpp>
#include <failover/hunt/trial_files.hpp>

namespace failover::hunt {

class FollowUp {
public:
    // `name` and `overrides` are those of the trial. `full_recovery` is the file's own recovery.timeout.
    // `files` must outlive this object.
    FollowUp(const TrialFiles& files, Find find, std::string name, Strings overrides, Duration full_recovery);

    // The next job, which may take up to `budget`; nothing when all is done. Its `on_end` refers to this
    // object.
    std::optional<LabJob> next(Duration budget);
    // With what has been learnt so far.
    const Find& find() const { return find_; }

private:
    enum class Step { without_faults, confirm, shrink, done };

    LabJob without_faults();
    LabJob confirm();
    LabJob shrink(Duration budget);
    void adopt_schedule(const fs::path& dir, int failures, int runs);

    const TrialFiles& files_;
    Find find_;
    std::string name_;
    Strings overrides_;
    Duration full_recovery_;
    Step step_;
    int confirmations_tried_ = 0;
};

}  // namespace failover::hunt
