// Starts a worker and follows its events, from the process that the user started.
#pragma once

#include <failover/campaign/campaign_parts.hpp>
#include <failover/record/event_reader.hpp>
#include <failover/run/worker.hpp>

namespace failover {

// Adds an event to a run that has no worker at present. Returns it, even if it could not be written.
Event append_event(const fs::path& run_dir, const event::Body& body);

class WorkerProcess {
public:
    // Starts the events file of `job.run_dir`.
    explicit WorkerProcess(Job job);

    // Runs the job once; each run adds to the same events file. Passes `stops` on as orders, and calls
    // `on_event` for each event and `on_idle` several times a second, in this thread. A worker that dies
    // gives a finding with the verdict `error`; a request of `kill` makes it die.
    void run(const Stops& stops, const std::function<void(const Event&)>& on_event,
             const std::function<void()>& on_idle, const std::stop_token& kill = {});

    // The part of the events file that has been reached.
    int part() const { return reader_.part(); }

private:
    Job job_;
    EventReader reader_;
};

}  // namespace failover
