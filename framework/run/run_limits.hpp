// Ends a run from outside: at `failover stop`, at its hard deadline, and when its directory has grown too
// large. It has a thread of its own, so it acts whatever else is stuck. Thread-safe.
#pragma once

#include <atomic>
#include <thread>

#include <failover/campaign/campaign_parts.hpp>

namespace failover {

// A file of this name in a run directory asks the run to wind up.
constexpr std::string_view stop_request_name = "stop";

class RunLimits {
public:
    static Declarations settings();

    // The deadline counts from `began`. `outer` is passed on.
    RunLimits(const Settings& settings, fs::path run_dir, Instant began, Stops outer);
    ~RunLimits();

    Stops stops() const { return {wind_up_.get_token(), abort_.get_token()}; }
    // The worker has had its chance to heal.
    std::stop_token kill() const { return kill_.get_token(); }
    // Nothing may wait any longer: the deadline is here, or a signal came a while ago.
    std::stop_token leave() const { return leave_.get_token(); }

    // Call it once the worker has ended. Returns why the run cannot pass, if a limit cut it short.
    std::optional<Finding> worker_ended();

private:
    void watch(const std::stop_token& done);
    void enforce_deadline();

    fs::path run_dir_;
    Duration deadline_;
    std::int64_t size_limit_;
    Instant began_;
    Stops outer_;
    std::stop_source wind_up_;
    std::stop_source abort_;
    std::stop_source kill_;
    std::stop_source leave_;
    std::atomic<bool> too_large_ = false;
    std::atomic<bool> out_of_time_ = false;
    std::atomic<bool> worker_ended_ = false;
    std::stop_callback<std::function<void()>> on_abort_;
    std::stop_callback<std::function<void()>> on_wind_up_;
    std::jthread thread_;
};

}  // namespace failover
