#include <array>
#include <csignal>

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/capped_log.hpp>
#include <failover/base/error.hpp>
#include <machine-failover/host/detached.hpp>
#include <machine-failover/host/lock.hpp>
#include <machine-failover/host/supervisor.hpp>

namespace failover {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Supervision, script, directory, environment, unprivileged, log, log_limit,
                                   state_file, foreground, restart)

namespace {

constexpr int supervisor_state_format = 1;
constexpr Duration restart_delay = 500ms;

class Supervisor {
public:
    explicit Supervisor(Supervision supervision) : supervision_(std::move(supervision)) {
        check_errno(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
        sigset_t watched;
        sigemptyset(&watched);
        sigaddset(&watched, SIGCHLD);
        sigaddset(&watched, SIGTERM);
        sigprocmask(SIG_BLOCK, &watched, nullptr);
        signals_ = Descriptor(check_errno(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
        // So that a command which is no longer root can still open /dev/stdout.
        fchmod(output_.write.get(), 0622);
        state_.supervisor = identify_process(getpid()).value();
        if (supervision_.foreground) {
            state_.exit_status = read_supervisor_state(supervision_.state_file).exit_status;
        }
    }

    pid_t launch() {
        Command command = shell_command(supervision_.script);
        command.directory = supervision_.directory;
        command.environment = supervision_.environment;
        command.unprivileged = supervision_.unprivileged;
        command.output = command.errors = output_.write.get();
        Subprocess child(command);
        state_.command = identify_process(child.pid()).value_or(ProcessId{child.pid()});
        publish();
        child.detach();
        running_ = true;
        return child.pid();
    }

    void watch() {
        while (true) {
            while (reap()) {
                await_event(1000ms);
            }
            for (const Instant due = Clock::now() + restart_delay; will_restart() && Clock::now() < due;) {
                await_event(50ms);
            }
            if (!will_restart()) {
                break;
            }
            launch();
        }
        await_event(0ms);
    }

private:
    bool will_restart() const { return supervision_.restart && !state_.stopping; }

    void await_event(Duration timeout) {
        std::array<pollfd, 2> watched{{{signals_.get(), POLLIN}, {output_.read.get(), POLLIN}}};
        poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
        if (watched[1].revents != 0) {
            std::array<char, 65536> block;
            const auto got = check_errno(read(output_.read.get(), block.data(), block.size()), "read");
            append_to_log(supervision_.log, std::string_view(block.data(), got), supervision_.log_limit,
                          0644);
        }
        for (signalfd_siginfo received{}; read(signals_.get(), &received, sizeof received) > 0;) {
            if (received.ssi_signo == SIGTERM) {
                state_.stopping = true;
                publish();
            }
        }
    }

    // Returns whether any child is left.
    bool reap() {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
            if (running_ && ended == state_.command.pid) {
                running_ = false;
                state_.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
                publish();
            }
        }
        // During a clean stop, a server may need longer than the shell that started it.
        if (!running_ && supervision_.foreground && !state_.stopping) {
            for (const ProcessId& orphan : descendants_of(state_.supervisor)) {
                send_signal(orphan, SIGKILL);
            }
        }
        return ended == 0;
    }

    void publish() const {
        const Json state{{"format", supervisor_state_format},
                         {"boot", boot_id()},
                         {"supervisor", state_.supervisor},
                         {"command", state_.command},
                         {"exit_status", state_.exit_status.value_or(-1)},
                         {"stopping", state_.stopping}};
        // Not synced: it means nothing after a reboot.
        const fs::path draft = supervision_.state_file.string() + ".tmp";
        write_file(draft, to_text(state));
        fs::rename(draft, supervision_.state_file);
    }

    Supervision supervision_;
    SupervisorState state_;
    Pipe output_ = make_pipe();
    Descriptor signals_;
    bool running_ = false;
};

// Waits for the previous supervisor to leave. Returns nothing if that one turns out to run the command, as it
// does when an agent died while starting it.
std::optional<NamedLock> take_turn(const fs::path& state_file) {
    for (const Instant deadline = Clock::now() + 10s; !is_alive(read_supervisor_state(state_file).command);) {
        try {
            return NamedLock(state_file.string() + ".lock", "the previous supervisor", 20ms);
        } catch (const LockBusy&) {
            if (Clock::now() > deadline) {
                throw;
            }
        }
    }
    return std::nullopt;
}

}  // namespace

pid_t start_supervisor(const Supervision& supervision) {
    return start_detached("supervisor", supervision, 20s);
}

SupervisorState read_supervisor_state(const fs::path& state_file) {
    const Json state = Json::parse(fs::exists(state_file) ? read_file(state_file) : "", nullptr, false);
    if (!state.is_object() || state.value("boot", "") != boot_id()) {
        return {};
    }
    if (const int format = state.at("format"); format > supervisor_state_format) {
        throw InputError(fmt::format("{} has format {}, and this agent reads only format {}",
                                     state_file.string(), format, supervisor_state_format));
    }
    const int status = state.at("exit_status");
    return {state.at("supervisor"), state.at("command"), status < 0 ? std::nullopt : std::optional(status),
            state.at("stopping")};
}

int supervisor_main() {
    return run_detached([](const Json& input, const ReportReady& ready) {
        const Supervision supervision = input;
        const auto only_one = supervision.foreground ? take_turn(supervision.state_file) : std::nullopt;
        if (supervision.foreground && !only_one) {
            ready(read_supervisor_state(supervision.state_file).command.pid);
            return;
        }
        Supervisor supervisor(supervision);
        ready(supervisor.launch());
        supervisor.watch();
    });
}

}  // namespace failover
