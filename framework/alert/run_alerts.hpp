// Which of a run's events are worth an alert, and what it says. Belongs to one thread.
#pragma once

#include <failover/alert/alerter.hpp>
#include <failover/record/result.hpp>
#include <failover/record/run_card.hpp>

namespace failover {

class RunAlerts {
public:
    RunAlerts(fs::path run_dir, RunCard card, const Settings& settings);

    // For a task that failed in a campaign that goes on, unless one like it did within alert.fold.
    std::optional<Alert> add(const Event& event);
    // For the run's result, unless that is a pass.
    std::optional<Alert> at_end(const RunResult& result) const;

private:
    struct Repeats {
        std::int64_t told_at = 0;
        std::int64_t folded = 0;  // since then
    };

    Alert about(const RunResult& result, const char* occasion, const std::string& closing) const;

    fs::path run_dir_;
    RunCard card_;
    bool goes_on_;
    Duration fold_;
    event::RunStarted start_;
    bool last_round_ = false;
    std::map<std::string, Repeats> repeats_;  // by kind
};

}  // namespace failover
