// A campaign's present state for collectors, folded from its events. Belongs to one thread.
#pragma once

#include <map>
#include <set>

#include <failover/record/result.hpp>

namespace failover {

class Metrics {
public:
    void add(const Event& event);

    // Why the last health check did not pass; empty if it did.
    const std::string& problem() const { return problem_; }
    // Prometheus's text format. `result` is that of a RunTally which has had the same events.
    std::string prometheus(const RunResult& result) const;
    // The shape of Hadoop's /jmx.
    Json jmx() const;

private:
    void finish_task(const event::TaskFinished& task);
    void add_finding(const Finding& finding);
    std::string cluster_metrics() const;
    std::string load_metrics() const;

    std::string problem_ = "not checked yet";
    bool recovered_ = false;  // in the task under way
    bool consistent_ = true;
    std::map<std::string, std::int64_t> tasks_{{"pass", 0}, {"inconclusive", 0}, {"fail", 0}, {"error", 0}};
    std::map<std::pair<std::string, bool>, std::int64_t> actions_;  // by type and success
    std::set<std::string> faults_in_force_;
    Members members_;
    event::TaskFinished last_task_;
    std::optional<event::LoadSecond> last_load_;
    std::int64_t load_requests_ = 0;
    std::int64_t load_errors_ = 0;
};

}  // namespace failover
