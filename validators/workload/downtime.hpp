// Outages for each kind of operation and each shard, and whether the cluster is to blame for them. An
// instance belongs to one thread at a time.
#pragma once

#include <failover/history/outages.hpp>
#include <failover/workload/recorder.hpp>

namespace failover::workload {

class Downtime {
public:
    // How often pulse() is to be called.
    static constexpr Duration pulse_period = 10ms;

    explicit Downtime(const Options& options);

    void add(const Call& call, const std::string& shard);
    // A sign that the controller runs. Where these stop, so did the clients, whatever the cluster was doing.
    void pulse(Time time) { stalls_.success(time); }
    // Ends the measurement.
    void finish(Time time);

    // How long the controller did not run, in all.
    Duration stalled() const;
    Judgement judge(const Timeline& timeline, const Recorder& recorder) const;
    // The figures rto_ms and rpo_ms, and the finding for an RTO over its budget. `data` is the workload's
    // judgement after a complete final read, and `lasting` its lasting_writes().
    Judgement judge_recovery(const Judgement& data, std::vector<Time> lasting) const;

private:
    struct Outage {
        std::string kind;
        std::string shard;
        Span span;
        bool open;
        Time budgeted;  // without the time during which the task held a majority down
        Time blamed;    // nor that during which the controller was stalled
    };

    std::vector<Outage> outages(const std::vector<Span>& majority_down) const;
    std::optional<Finding> finding(const std::vector<Outage>& all) const;

    Duration budget_;
    std::optional<Duration> rto_budget_;
    std::optional<Duration> rpo_budget_;
    Time finished_{};
    Time shortest_;
    std::map<std::pair<std::string, std::string>, history::OutageMeter> meters_;  // by kind and shard
    history::OutageMeter stalls_{Time(), 100ms};
};

}  // namespace failover::workload
