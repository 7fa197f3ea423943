// The runner of a service that the agent does not supervise. By itself it serves `pidfile` and `pid.command`;
// the runner of a unit builds on it. Thread-safe.
#pragma once

#include <mutex>

#include <machine-failover/host/runner.hpp>

namespace failover {

class ExternalRunner : public Runner {
public:
    // `pid_command` prints the main process's id. It is empty for a service with a pid file.
    ExternalRunner(Settings attributes, ServiceScripts scripts, std::string pid_command);

    ServiceKind kind() const override;
    bool can_start() const override { return !scripts_.start.script.empty(); }
    bool returns_by_itself() const override;
    ProcessSighting find() const final;
    pid_t start(const Environment& environment, Duration timeout) const override;
    bool request_stop(Duration grace) const override;

protected:
    // Completes a sighting of the main process and its descendants, which may be empty.
    virtual void add_other_processes(ProcessSighting& /*sighting*/) const {}

    CommandResult run(const std::string& script, Duration timeout = 10s) const;
    // A supervisor does not bring back what it was told to stop, so this notes that the agent has to.
    void mark_stopped() const;

private:
    fs::path stopped_marker() const;
    ProcessId main_process() const;
    ProcessId last_seen() const;

    Settings attributes_;
    ServiceScripts scripts_;
    std::string pid_command_;
    mutable std::mutex mutex_;
    mutable Instant asked_;
    mutable ProcessId last_answer_;
};

}  // namespace failover
