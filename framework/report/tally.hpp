// Folds a run's events into its result. Its size does not grow with the run. Belongs to one thread.
#pragma once

#include <map>

#include <failover/core/verdict.hpp>

namespace failover {

class Tally {
public:
    void add(const Json& event);

    Verdict verdict() const;
    // The content of result.json.
    Json result() const;

    // Its whole state, for a checkpoint.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Tally, start_, tool_figures_, repeats_, repeats_finished_,
                                                failed_repeats_, repeat_failed_, interrupted_, tasks_,
                                                judged_tasks_, inconclusive_tasks_, failed_tasks_, last_task_,
                                                failed_task_, data_checked_, numbers_, totals_, by_action_,
                                                worst_, first_causes_, replay_from_)

private:
    // How often each whole number of milliseconds was measured.
    class Spread {
    public:
        void add(std::int64_t value);
        Json summary() const;
        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Spread, counts_, total_)

    private:
        std::map<std::int64_t, std::int64_t> counts_;
        std::int64_t total_ = 0;
    };

    struct ActionFigures {
        std::int64_t tasks = 0;
        std::map<std::string, Spread> spreads;
        // These three count actions.
        std::int64_t planned = 0;
        std::int64_t proven = 0;
        std::int64_t idle = 0;
        NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(ActionFigures, tasks, spreads, planned, proven, idle)
    };

    struct Cause {
        std::string kind;
        std::string reason;
        Json witness;
        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Cause, kind, reason, witness)
    };

    void add_task(const Json& task);
    void add_figures(const Json& task);
    // `record` is the finding's event, or its task's.
    void add_finding(const Json& finding, const Json& record);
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
    bool data_checked_ = false;
    std::int64_t numbers_ = 0;  // that a monotonic system gave out
    std::map<std::string, std::int64_t> totals_{
        {"acknowledged_writes", 0}, {"lost_writes", 0}, {"stale_reads", 0}, {"longest_outage_ms", 0}};
    std::map<std::string, ActionFigures> by_action_;
    Verdict worst_ = Verdict::pass;          // leaving inconclusive tasks aside
    std::map<Verdict, Cause> first_causes_;  // the first of each rank
};

}  // namespace failover
