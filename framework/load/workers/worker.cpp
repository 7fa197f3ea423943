#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/load/workers/messages.hpp>
#include <failover/load/workers/sockets.hpp>
#include <failover/load/workers/worker.hpp>

namespace failover::load {
namespace {

void report_until_end(Channel& channel, Engine& engine) {
    for (bool ended = false; !ended; sleep_for(10ms)) {
        while (const auto message = channel.receive()) {
            if (message->at("type") == "stop") {
                engine.stop();
            }
        }
        if (channel.silence() > silence_limit) {
            throw ChannelClosed("the controller fell silent");
        }
        while (const auto slice = engine.take()) {
            channel.send(slice_message(*slice));
            ended = slice->ended.has_value();
        }
    }
}

// Leaving first could reset the connection, and lose what was sent last.
void wait_for_hang_up(Channel& channel) {
    try {
        while (true) {
            channel.await(silence_limit);
        }
    } catch (const ChannelClosed&) {
        return;
    }
}

// Returns false if the caller had no job for this worker.
bool work(Channel& channel, std::string_view key, Duration patience) {
    bool has_job = false;
    try {
        const Job job = job_in(channel.await(patience), key);
        has_job = true;
        Engine engine(job.plan, job.share, job.sample_log);
        channel.send({{"type", "ready"}});
        channel.await(launch_limit);
        engine.start(Clock::now());
        report_until_end(channel, engine);
    } catch (const InputError& error) {
        channel.send({{"type", "refused"}, {"reason", error.what()}});
    } catch (const std::exception&) {
        if (has_job || key.empty()) {
            throw;
        }
    }
    return has_job;
}

}  // namespace

void work_over_stdio() {
    Channel channel(Descriptor(STDIN_FILENO), Descriptor(STDOUT_FILENO));
    if (work(channel, {}, launch_limit)) {
        wait_for_hang_up(channel);
    }
}

void work_over_tcp(const std::string& address, int port) {
    const Descriptor listener = listen_at(address, port);
    const std::string key = make_job_key();
    write_all(STDOUT_FILENO, fmt::format("{} {}\n", port_of(listener), key));
    check_errno(daemon(0, 0), "daemon");
    for (const Instant began = Clock::now(); since(began) < launch_limit;) {
        pollfd caller{.fd = listener.get(), .events = POLLIN};
        if (poll(&caller, 1, 1000) > 0) {
            Channel channel(
                Descriptor(check_errno(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")));
            if (work(channel, key, silence_limit)) {
                return wait_for_hang_up(channel);
            }
        }
    }
}

}  // namespace failover::load
