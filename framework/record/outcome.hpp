// The one place that decides a run's outcome. It folds the run's events into its result, in a size that does
// not grow with the run. Belongs to one thread.
#pragma once

#include <failover/record/result.hpp>

namespace failover {

class RunTally {
public:
    void add(const Event& event);

    Verdict verdict() const;
    RunResult result() const;
    // How the latest repeat began.
    event::RunStarted start() const { return start_; }

    // A checkpoint stores these under their names.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(RunTally, start_, tool_figures_, repeats_, repeats_finished_,
                                                failed_repeats_, repeat_failed_, interrupted_, tasks_,
                                                judged_tasks_, inconclusive_tasks_, failed_tasks_, last_task_,
                                                failed_task_, data_checked_, numbers_, totals_, by_action_,
                                                worst_, first_causes_, replay_from_, between_tasks_,
                                                headline_, counts_, by_task_)

private:
    // How often each whole number of milliseconds was measured.
    class Distribution {
    public:
        void add(std::int64_t value);
        Spread spread() const;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Distribution, counts_, total_)

    private:
        std::map<std::int64_t, std::int64_t> counts_;
        std::int64_t total_ = 0;
    };

    struct ActionFigures {
        std::int64_t tasks = 0;
        std::map<std::string, Distribution> spreads;
        // These three count actions.
        std::int64_t planned = 0;
        std::int64_t proven = 0;
        std::int64_t idle = 0;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(ActionFigures, tasks, spreads, planned, proven, idle)
    };

    struct GroupFigures {
        std::int64_t tasks = 0;
        std::int64_t without_failover = 0;
        std::map<std::string, Distribution> spreads;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(GroupFigures, tasks, without_failover, spreads)
    };

    struct Totals {
        std::int64_t acknowledged_writes = 0;
        std::int64_t lost_writes = 0;
        std::int64_t stale_reads = 0;
        std::int64_t longest_outage_ms = 0;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Totals, acknowledged_writes, lost_writes, stale_reads,
                                       longest_outage_ms)
    };

    struct Cause {
        std::string kind;
        std::string reason;
        Json witness;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Cause, kind, reason, witness)
    };

    void add_task(const event::TaskFinished& task);
    void add_figures(const event::TaskFinished& task);
    void add_to_group(const event::TaskFinished& task);
    // `task` is null for a finding between tasks.
    void add_finding(const Finding& finding, const event::EarlierDamage& damage,
                     const event::TaskFinished* task);
    std::string describe_pass() const;
    Cause cause() const;

    Json start_ = Json::object();
    Json tool_figures_ = Json::object();
    std::int64_t repeats_ = 0;
    std::int64_t repeats_finished_ = 0;
    std::int64_t failed_repeats_ = 0;
    bool repeat_failed_ = false;
    bool interrupted_ = false;
    std::int64_t tasks_ = 0;
    std::int64_t judged_tasks_ = 0;  // those that were not cut short
    std::int64_t inconclusive_tasks_ = 0;
    std::int64_t failed_tasks_ = 0;
    Json last_task_;    // a timestamp, or null
    Json failed_task_;  // likewise
    Json replay_from_;  // likewise
    bool between_tasks_ = false;
    bool data_checked_ = false;
    Totals totals_;
    std::string headline_;
    Counts counts_;             // those that the headline names
    std::int64_t numbers_ = 0;  // a count that checkpoints of earlier releases hold apart
    std::map<std::string, ActionFigures> by_action_;
    std::map<std::string, GroupFigures> by_task_;
    Verdict worst_ = Verdict::pass;          // leaving inconclusive tasks aside
    std::map<Verdict, Cause> first_causes_;  // the first of each rank
};

}  // namespace failover
