// Everything that is made from a run's events while the user's process lives: the result, reports, the live
// page, the history and alerts. Belongs to one thread.
#pragma once

#include <failover/alert/run_alerts.hpp>
#include <failover/page/reports.hpp>
#include <failover/report/tally.hpp>
#include <failover/runner/setup.hpp>
#include <failover/store/archivist.hpp>
#include <failover/web/live_page.hpp>

namespace failover {

class Outlets {
public:
    // `run_dir` has its events file. `setup` and `page`, which may be null, outlive this object.
    Outlets(const Setup& setup, const fs::path& run_dir, const RunCard& card, LivePage* page);

    // Enters the run in the history. If that fails, the run has its verdict and must not begin.
    bool start(const std::stop_token& stop);
    void add(const Json& event);
    // See Archivist::others_reached().
    void reached(int part) { archivist_.others_reached(part); }
    // Adds a finding of this process's own. No worker may be running.
    void record(const Finding& finding);

    const Tally& tally() const { return tally_; }

    // Completes the history and the result files. What cannot be written makes the verdict an error.
    void save(const std::stop_token& leave);
    // Sends the last alert, and waits for its delivery and for a collector.
    void tell(const std::stop_token& leave);

private:
    void write_results();

    const Settings& settings_;
    fs::path run_dir_;
    RunCard card_;
    LivePage* page_;
    Tally tally_;
    Reports reports_;
    Archivist archivist_;
    bool entered_ = false;  // in the history
    RunAlerts alerts_;
    std::optional<Alerter> alerter_;  // a replay has none
};

}  // namespace failover
