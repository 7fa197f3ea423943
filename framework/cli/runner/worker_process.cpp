#include <fmt/core.h>
#include <unistd.h>

#include <failover/campaign/event_log.hpp>
#include <failover/runner/worker_process.hpp>

namespace failover {
namespace {

fs::path start_events_file(const fs::path& run_dir) {
    fs::path file = run_dir / "events.jsonl";
    write_file(file, "");
    return file;
}

}  // namespace

WorkerProcess::WorkerProcess(Job job) : job_(std::move(job)), reader_(start_events_file(job_.run_dir)) {}

void WorkerProcess::run(const Stops& stops, const std::function<void(const Json&)>& on_event,
                        const std::function<void()>& on_idle) {
    // Both ends stay open here, so an order can always be written.
    Pipe orders = make_pipe();
    Subprocess worker({.argv = {own_executable(), "worker", encode_job(job_)},
                       .input = orders.read.get(),
                       .errors = STDERR_FILENO});
    const auto give = [&](Order order) {
        write_all(orders.write.get(), std::string(1, static_cast<char>(order)));
    };
    const std::stop_callback on_abort(stops.abort, [&] { give(Order::abort); });
    const std::stop_callback on_wind_up(stops.wind_up, [&] { give(Order::wind_up); });

    std::optional<int> status;
    try {
        while (!status) {
            status = worker.wait(50ms);
            while (const std::optional<Json> event = reader_.next()) {
                on_event(*event);
            }
            on_idle();
        }
    } catch (...) {
        // Leaving would kill the worker, which has to heal first.
        give(Order::abort);
        worker.wait(5min);
        throw;
    }
    if (*status != 0) {
        Json death = Finding{Verdict::error, "harness",
                             fmt::format("the campaign's process ended with status {}", *status)};
        // For a later `failover report`; it is told here even if the disk is too full to record it.
        EventLog(job_.run_dir / "events.jsonl").emit("finding", death);
        death.update({{"event", "finding"}, {"time", epoch_ms(Clock::now())}});
        on_event(death);
    }
}

}  // namespace failover
