// One run of a plan, here or on its workers, from construction on. A thread of its own feeds the recorder.
// One thread at a time calls it. Destruction ends the load.
#pragma once

#include <future>

#include <failover/load/run/client_bridge.hpp>
#include <failover/load/run/recorder.hpp>
#include <failover/load/workers/remote.hpp>

namespace failover::load {

// What a run takes from its surroundings.
struct Surroundings {
    fs::path directory;  // for load.csv and load.jtl
    EventSink& events;   // outlives the run
    Launching launching;
    ClientFactory clients;  // may be empty
};

class Run {
public:
    // Throws InputError if the load cannot start, and Interrupted.
    Run(Plan plan, const Options& options, const Surroundings& surroundings,
        const std::stop_token& stop = {});
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() { stopping_.request_stop(); }

    // These two may be called from any thread.
    Recorder& recorder() { return *recorder_; }
    Micros time_of(Instant instant) const { return std::chrono::duration_cast<Micros>(instant - zero_); }

    // Whether it has come to the plan's end, or to a protective stop.
    bool ended() const { return collecting_.wait_for(0s) == std::future_status::ready; }
    // What a client threw, if one has. That is the harness's failure, and not the cluster's.
    std::optional<Finding> client_trouble() const { return bridge_ ? bridge_->trouble() : std::nullopt; }
    // Stops the load if it still runs, and waits for its last figures. Call it once.
    Judgement finish();

private:
    void bridge_clients(Plan& plan, const ClientFactory& clients);
    void collect();

    std::optional<ClientBridge> bridge_;
    std::unique_ptr<Generator> generator_;
    Instant zero_;
    std::optional<Recorder> recorder_;
    std::stop_source stopping_;
    std::future<void> collecting_;
};

}  // namespace failover::load
