// Everything that is made from a run's events while the user's process lives: the result, reports, the live
// page, the history and alerts. Belongs to one thread.
#pragma once

#include <failover/alert/run_alerts.hpp>
#include <failover/record/outcome.hpp>
#include <failover/report/page/reports.hpp>
#include <failover/run/setup.hpp>
#include <failover/store/history_writer.hpp>
#include <failover/web/live_page.hpp>

namespace failover {

class RunOutputs {
public:
    // `run_dir` has its events file. `setup` and `page`, which may be null, outlive this object.
    RunOutputs(const Setup& setup, const fs::path& run_dir, const RunCard& card, LivePage* page);

    // Enters the run in the history. If that fails, the run has its verdict and must not begin.
    bool start(const std::stop_token& stop);
    void add(const Event& event);
    // See HistoryWriter::others_reached().
    void reached(int part) { history_.others_reached(part); }
    // Adds a finding of this process's own. No worker may be running.
    void record(const Finding& finding);

    const RunTally& tally() const { return tally_; }
    const ReplayCommand& replay() const { return replay_; }

    // Completes the history and the result files. What cannot be written makes the verdict an error.
    void save(const std::stop_token& leave);
    // Sends the last alert, and waits for its delivery, for the live page's viewers and for a collector.
    void notify(const std::stop_token& leave);

private:
    void write_results();

    const Settings& settings_;
    fs::path run_dir_;
    RunCard card_;
    ReplayCommand replay_;
    LivePage* page_;
    RunTally tally_;
    Reports reports_;
    HistoryWriter history_;
    bool entered_ = false;  // in the history
    RunAlerts alerts_;
    std::optional<Alerter> alerter_;  // a replay has none
};

}  // namespace failover
