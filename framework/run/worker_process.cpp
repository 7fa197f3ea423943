#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/log.hpp>
#include <failover/record/event_log.hpp>
#include <failover/run/worker_process.hpp>

namespace failover {
namespace {

constexpr off_t room_for_results = 512 << 10;

fs::path start_events_file(const fs::path& run_dir) {
    fs::path file = run_dir / "events.jsonl";
    write_file(file, "");
    return file;
}

// Set aside while a worker runs, so that its verdict can be written even if the disk fills meanwhile. The
// file has no name, and is gone with its descriptor.
Descriptor reserve_room(const fs::path& run_dir) {
    Descriptor file = open_file(run_dir / "reserve", O_WRONLY | O_CREAT);
    fs::remove(run_dir / "reserve");
    // If even this does not fit, the worker's first write says so.
    posix_fallocate(file.get(), 0, room_for_results);
    return file;
}

std::string cause_of_death(const fs::path& run_dir, int status, bool killed) {
    if (killed) {
        return "the campaign hung, and was killed at its deadline; on real hosts, run `failover heal`, since "
               "a script or a promotion has no lease";
    }
    if (std::error_code unknown; fs::space(run_dir, unknown).available < room_for_results) {
        return fmt::format("the campaign ended, since the disk that holds {} is full", run_dir.string());
    }
    return fmt::format("the campaign's process ended with status {}; on real hosts, run `failover heal`",
                       status);
}

}  // namespace

Event append_event(const fs::path& run_dir, const event::Body& body) {
    try {
        EventLog events(run_dir / "events.jsonl");
        event::emit(events, body);
    } catch (const std::system_error& error) {
        log::warning("{}", error.what());
    }
    return {epoch_ms(Clock::now()), body};
}

WorkerProcess::WorkerProcess(Job job) : job_(std::move(job)), reader_(start_events_file(job_.run_dir)) {}

void WorkerProcess::run(const Stops& stops, const std::function<void(const Event&)>& on_event,
                        const std::function<void()>& on_idle, const std::stop_token& kill) {
    Descriptor reserve = reserve_room(job_.run_dir);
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
    const std::stop_callback on_kill(kill, [&] { worker.signal(SIGKILL); });

    std::optional<int> status;
    try {
        while (!status) {
            status = worker.wait(50ms);
            while (const std::optional<Event> event = reader_.next()) {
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
        const std::string cause = cause_of_death(job_.run_dir, *status, kill.stop_requested());
        reserve.close();
        on_event(append_event(job_.run_dir, event::Found{{Verdict::error, "harness", cause}}));
    }
}

}  // namespace failover
