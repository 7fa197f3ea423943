#include <cstdlib>

#include <fmt/core.h>

#include <failover/runner/overseer.hpp>

namespace failover {
namespace {

constexpr Duration time_between_weighings = 2s;
constexpr Duration patience_after_a_signal = 10s;

// Files come and go meanwhile, so errors only make it an underestimate.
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

Declarations Overseer::settings() {
    return {{"deadline", SettingType::duration, "0",
             "The command has exited by then, counted from its start and whatever hangs; 0 is no limit."},
            {"events.max.size",
             SettingType::bytes,
             "256m",
             "How much room a run's events may take. The oldest then give way to a checkpoint.",
             {},
             64 << 10},
            {"run.max.size", SettingType::bytes, "8g",
             "A run whose directory grows past this ends as inconclusive; 0 is no limit."}};
}

Overseer::Overseer(const Settings& settings, fs::path run_dir, Instant began, Stops outer)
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

Overseer::~Overseer() {
    std::error_code none;
    fs::remove(run_dir_ / stop_request_name, none);
}

// Each step leaves a share of the time to those after it.
void Overseer::mind_deadline() {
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
    // Even this process is stuck, as on an output that nobody reads, so there is no way to say why.
    if (deadline_ > 0ms && since(began_) > deadline_ + 10s) {
        std::_Exit(exit_status(Verdict::error));
    }
}

void Overseer::watch(const std::stop_token& done) {
    Instant next_weighing = Clock::now() + time_between_weighings;
    Instant patient_until = Instant::max();
    while (sleep_for(50ms, done)) {
        mind_deadline();
        if (std::error_code unreadable; fs::exists(run_dir_ / stop_request_name, unreadable)) {
            wind_up_.request_stop();
        }
        if (size_limit_ > 0 && !wind_up_.stop_requested() && Clock::now() >= next_weighing) {
            next_weighing = Clock::now() + time_between_weighings;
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

std::optional<Finding> Overseer::worker_ended() {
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
