#include <cstdlib>

#include <fmt/core.h>

#include <failover/run/run_limits.hpp>

namespace failover {
namespace {

constexpr Duration time_between_size_checks = 2s;
constexpr Duration patience_after_a_signal = 10s;

// Errors are ignored, since files come and go during the count. They only make it an underestimate.
std::int64_t bytes_under(const fs::path& folder) {
    std::int64_t total = 0;
    std::error_code failed;
    for (fs::recursive_directory_iterator entry(folder, failed); !failed && entry != end(entry);
         entry.increment(failed)) {
        std::error_code no_size;
        const std::uintmax_t size = entry->file_size(no_size);
        total += no_size ? 0 : static_cast<std::int64_t>(size);
    }
    return total;
}

}  // namespace

Declarations RunLimits::settings() {
    return {{"deadline", SettingType::duration, "0",
             "The time from its start by which the command exits, even if something hangs; 0 is no limit."},
            {"events.max.size",
             SettingType::bytes,
             "256m",
             "How much room a run's events may take. The oldest then give way to a checkpoint.",
             {},
             64 << 10},
            {"run.max.size", SettingType::bytes, "8g",
             "A run whose directory grows past this ends as inconclusive; 0 is no limit."}};
}

RunLimits::RunLimits(const Settings& settings, fs::path run_dir, Instant began, Stops outer)
    : run_dir_(std::move(run_dir)),
      deadline_(settings.duration("deadline")),
      size_limit_(settings.bytes("run.max.size")),
      began_(began),
      outer_(std::move(outer)),
      on_abort_(outer_.abort,
                [this] {
                    abort_.request_stop();
                    wind_up_.request_stop();
                }),
      on_wind_up_(outer_.wind_up, [this] { wind_up_.request_stop(); }),
      thread_([this](const std::stop_token& done) { watch(done); }) {}

RunLimits::~RunLimits() {
    std::error_code none;
    fs::remove(run_dir_ / stop_request_name, none);
}

// As the deadline nears, the run is wound up, aborted, killed and left, each with time for the next step.
void RunLimits::enforce_deadline() {
    const auto only_left = [&](int share, Duration most) {
        return deadline_ > 0ms && deadline_ - since(began_) <= std::min(deadline_ / share, most);
    };
    if (only_left(4, 5min)) {
        wind_up_.request_stop();
    }
    if (only_left(8, 1min)) {
        out_of_time_ = true;
        abort_.request_stop();
    }
    if (only_left(16, 20s)) {
        kill_.request_stop();
    }
    if (only_left(32, 3s)) {
        leave_.request_stop();
    }
    // The controller itself is stuck by now, perhaps on an output that nobody reads, so it exits silently.
    if (deadline_ > 0ms && since(began_) > deadline_ + 10s) {
        std::_Exit(exit_status(Verdict::error));
    }
}

void RunLimits::watch(const std::stop_token& done) {
    Instant next_size_check = Clock::now() + time_between_size_checks;
    Instant patient_until = Instant::max();
    while (sleep_for(50ms, done)) {
        enforce_deadline();
        if (std::error_code unreadable; fs::exists(run_dir_ / stop_request_name, unreadable)) {
            wind_up_.request_stop();
        }
        if (size_limit_ > 0 && !wind_up_.stop_requested() && Clock::now() >= next_size_check) {
            next_size_check = Clock::now() + time_between_size_checks;
            if (bytes_under(run_dir_) > size_limit_) {
                too_large_ = true;
                wind_up_.request_stop();
            }
        }
        if (worker_ended_ && outer_.abort.stop_requested()) {
            patient_until = std::min(patient_until, Clock::now() + patience_after_a_signal);
        }
        if (Clock::now() >= patient_until) {
            leave_.request_stop();
        }
    }
}

std::optional<Finding> RunLimits::worker_ended() {
    worker_ended_ = true;
    if (out_of_time_) {
        return Finding{Verdict::inconclusive, "deadline",
                       fmt::format("the campaign could not finish judging within its deadline of {}",
                                   format_duration(deadline_))};
    }
    if (too_large_) {
        return Finding{Verdict::inconclusive, "run-too-large",
                       "the campaign ended early, since its directory grew past run.max.size"};
    }
    return std::nullopt;
}

}  // namespace failover
