// A hunt's directory: the files that its trials run, and what their runs leave. Belongs to one thread.
#pragma once

#include <failover/hunt/lab_pool.hpp>
#include <failover/record/result.hpp>
#include <failover/run/setup.hpp>

namespace failover::hunt {

// What a run directory says, as far as its run got.
struct RunAccount {
    RunResult result;
    std::vector<event::TaskFinished> tasks;  // those that were not cut short
    std::optional<Duration> start_up;        // until the first task began
    Duration recovery{};                     // the mean time from a task's last fault to its verdict
    Strings failures;                        // the kind of each

    static RunAccount of(const fs::path& run_dir);
    bool failed() const { return result.verdict == Verdict::fail; }
};

class TrialFiles {
public:
    // Saves the configuration in the empty directory `dir`, so that a later edit changes no trial.
    TrialFiles(const Setup& setup, fs::path dir);

    fs::path dir_of(const std::string& name) const { return dir_ / "trials" / name; }
    // A job that runs `tasks` once each, into dir_of(name). Its `on_end` is empty.
    LabJob job(const std::string& name, const std::vector<Task>& tasks, const Strings& overrides) const;
    // A job of any command that takes --out.
    LabJob command(const std::string& name, Strings arguments) const;
    // Why the saved configuration cannot run with this workload, or empty.
    std::string refusal_of(const Registry& registry, const std::string& workload, bool takes_isolation) const;
    // The reason for the run's verdict. Without one, the error that the job printed, or else its last lines.
    std::string reason_of(const std::string& name, const RunAccount& account) const;
    // Removes what the job needed, and its run too unless that is to be kept.
    void tidy(const std::string& name, bool keep_run) const;

private:
    fs::path dir_;
    std::string saved_;
    Duration usual_timeout_;
};

}  // namespace failover::hunt
