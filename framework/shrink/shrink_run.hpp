// The run directory of one `failover shrink`: it runs the search's trials in workers, and always holds the
// best answer so far. Belongs to one thread.
#pragma once

#include <failover/record/result.hpp>
#include <failover/run/setup.hpp>
#include <failover/shrink/failure.hpp>
#include <failover/shrink/search.hpp>

namespace failover {

class ShrinkRun final : public shrink::Trials {
public:
    // After `any`, run() heals and throws Interrupted. Only `signal` cuts a reset short.
    struct Stop {
        std::stop_token signal;
        std::stop_token any;
    };

    // `dir` is empty. `reset` is a command that makes real hosts fresh. `setup` and `failure` must outlive
    // this object.
    ShrinkRun(const Setup& setup, const shrink::Failure& failure, fs::path dir, std::string reset, Stop stop);
    ~ShrinkRun() override;

    // Throws InputError if the first trial is refused, and any other exception if it is not safe to go on.
    std::vector<shrink::Trial> run(const shrink::Schedule& schedule, int count,
                                   const std::string& purpose) override;
    void keep(const shrink::BestSchedule& answer) override;

    // Records why the search ended, and returns the summary.
    std::string finish(const std::string& ending);
    bool reproduced() const { return best_.exhibit != 0; }

private:
    shrink::Trial run_one(const shrink::Schedule& schedule, int number, const std::string& purpose) const;
    // Returns the run's result. `alike`: it had a finding of the kind that is being shrunk.
    RunResult play(int number, bool& alike) const;
    void reset_hosts() const;
    void show(int trial) const;
    std::string rate() const;
    void write_record(const std::string& ending) const;
    fs::path dir_of(int trial) const { return dir_ / "trials" / std::to_string(trial); }

    const Setup& setup_;
    const shrink::Failure& failure_;
    fs::path dir_;
    std::string reset_;
    Stop stop_;
    std::string saved_;  // the configuration, without the schedule
    Instant began_ = Clock::now();
    int trials_ = 0;
    shrink::BestSchedule best_;
};

// Throws InputError if `schedule` cannot run under this configuration.
void check_schedule(const Setup& setup, const shrink::Schedule& schedule);

}  // namespace failover
