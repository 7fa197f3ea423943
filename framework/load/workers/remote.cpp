#include <csignal>
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <failover/base/error.hpp>
#include <failover/load/workers/channel.hpp>
#include <failover/load/workers/messages.hpp>
#include <failover/load/workers/remote.hpp>
#include <failover/load/workers/sockets.hpp>

namespace failover::load {
namespace {

std::string remote_command_line(const Worker& worker) {
    return shell_quote(worker.program.empty() ? "failover" : worker.program) + " load-worker";
}

Command stream_command(const Worker& worker, const Launching& launching) {
    if (!worker.ssh.empty()) {
        Command ssh{.argv = launching.ssh};
        ssh.argv.insert(ssh.argv.end(), {"--", "ssh://" + worker.ssh, remote_command_line(worker)});
        return ssh;
    }
    const std::string program = worker.program.empty() ? own_executable().string() : worker.program;
    if (!worker.command.empty()) {
        return shell_command(fmt::format("exec {} {} load-worker", worker.command, shell_quote(program)));
    }
    const auto command =
        launching.on_node ? launching.on_node(worker.node, {.argv = {program, "load-worker"}}) : std::nullopt;
    if (!command) {
        throw InputError("node= works only in a campaign with a lab; use ssh= or salt=");
    }
    return *command;
}

class RemoteWorker final : public Generator {
public:
    RemoteWorker(const Plan& plan, std::size_t index, const Launching& launching,
                 std::uint64_t sample_log_limit, const std::stop_token& stop)
        : name_(plan.workers[index].name), samplers_(plan.samplers.size()) {
        const Worker& worker = plan.workers[index];
        try {
            const std::string key = worker.salt.empty()
                                        ? launch_with_stream(stream_command(worker, launching))
                                        : launch_by_salt(worker, launching.salt, stop);
            channel_->send(job_message(
                {plan, {index, plan.workers.size()}, {worker.sample_log, sample_log_limit}}, key));
            const Json answer = channel_->await(launch_limit, stop);
            if (answer.at("type") != "ready") {
                throw InputError(answer.at("reason").get<std::string>());
            }
        } catch (const std::exception& error) {
            throw_if_stopped(stop);
            throw InputError(fmt::format("load worker {} cannot start: {}", name_, explained(error)));
        }
    }

    void start(Instant zero) override {
        zero_ = pinged_ = zero;
        channel_->reset_silence();
        channel_->send({{"type", "start"}});
    }

    void stop() override {
        if (channel_) {
            channel_->send({{"type", "stop"}});
        }
    }

    std::optional<Slice> take() override {
        try {
            return receive_slice();
        } catch (const std::exception& error) {
            const std::string problem =
                fmt::format("load worker {} was lost {} into the run: {}", name_,
                            format_seconds(between(zero_, zero_ + next_ * slice_length)), explained(error));
            channel_.reset();
            return Slice{.index = next_, .problems = {problem}, .ended = next_ * slice_length};
        }
    }

private:
    // Both return the key for the job, which a private stream does not need.
    std::string launch_with_stream(Command command) {
        std::array<int, 2> ends{};
        check_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
        const Descriptor theirs(ends[1]);
        channel_.emplace(Descriptor(ends[0]));
        const Descriptor errors = open_file(scratch_ / "errors", O_WRONLY | O_CREAT);
        command.input = command.output = theirs.get();
        command.errors = errors.get();
        process_.emplace(command);
        return {};
    }

    std::string launch_by_salt(const Worker& worker, Strings salt, const std::stop_token& stop) {
        // Looked up here, since on the minion its own name may stand for loopback.
        const std::string address = numeric_address(worker.address);
        const std::string line = fmt::format("{} --listen {} --port {}", remote_command_line(worker),
                                             shell_quote(address), worker.port);
        salt.insert(salt.end(), {"--out=txt", "--list", worker.salt, "cmd.run", line});
        const CommandResult result = run_command({.argv = salt}, launch_limit, stop);
        // "MINION: PORT KEY", among whatever Salt warns of.
        for (const std::string& printed : split(result.output, '\n')) {
            const Strings words = split(printed, ' ');
            if (words.size() == 3 && words[0] == worker.salt + ":" && parse_number<int>(words[1])) {
                channel_.emplace(connect_to(address, *parse_number<int>(words[1]), 5s));
                return words[2];
            }
        }
        throw InputError("salt " + result.describe());
    }

    std::optional<Slice> receive_slice() {
        if (since(pinged_) >= 1s) {
            pinged_ = Clock::now();
            channel_->send({{"type", "ping"}});
        }
        const auto message = channel_->receive();
        if (!message && channel_->silence() > silence_limit) {
            throw ChannelClosed("it fell silent");
        }
        if (!message) {
            return std::nullopt;
        }
        Slice slice = slice_in(*message);
        if (slice.samplers.size() > samplers_ || slice.index < next_ ||
            slice.index > since(zero_ - 1min) / slice_length) {
            throw ChannelClosed("its figures do not fit the plan");
        }
        next_ = slice.index + 1;
        if (slice.ended) {
            channel_.reset();
        }
        return slice;
    }

    std::string explained(const std::exception& error) const {
        const std::string said(trim(tail_file(scratch_ / "errors", 3)));
        return printable(said.empty() ? error.what() : fmt::format("{} ({})", error.what(), said));
    }

    std::string name_;
    std::size_t samplers_;
    TempDir scratch_;
    std::optional<Subprocess> process_;
    std::optional<Channel> channel_;
    Instant zero_;
    Instant pinged_;
    std::int64_t next_ = 0;
};

}  // namespace

Launching Launching::from(const Config& config) {
    // Nobody is there to answer a prompt.
    Launching launching{.ssh = {"ssh", "-T", "-o", "BatchMode=yes"}, .salt = {"salt"}};
    for (const auto& [key, value] : config.properties()) {
        const auto path = [&, &given = value] {
            return (given.origin.directory() / config.expand(given.text, given.origin)).string();
        };
        if (value.text.empty()) {
            continue;
        }
        if (key == "ssh.key") {
            launching.ssh.push_back(fmt::format("-oIdentityFile=\"{}\"", path()));
        } else if (key == "ssh.known.hosts") {
            launching.ssh.push_back(fmt::format("-oUserKnownHostsFile=\"{}\"", path()));
        } else if (key == "ssh.config") {
            launching.ssh.push_back("-F" + path());
        } else if (key == "salt.config.dir") {
            launching.salt.push_back("--config-dir=" + path());
        } else if (key == "salt.program") {
            launching.salt[0] = config.expand(value.text, value.origin);
        }
    }
    return launching;
}

std::unique_ptr<Generator> launch_workers(const Plan& plan, const Launching& launching,
                                          std::uint64_t sample_log_limit, const std::stop_token& stop) {
    std::signal(SIGPIPE, SIG_IGN);
    std::vector<std::future<std::unique_ptr<RemoteWorker>>> launches;
    launches.reserve(plan.workers.size());
    for (std::size_t index = 0; index < plan.workers.size(); ++index) {
        launches.push_back(std::async(std::launch::async, [&, index] {
            return std::make_unique<RemoteWorker>(plan, index, launching, sample_log_limit, stop);
        }));
    }
    auto group = std::make_unique<GeneratorGroup>();
    for (auto& launch : launches) {
        group->add(launch.get());
    }
    return group;
}

}  // namespace failover::load
