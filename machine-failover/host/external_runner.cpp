#include <mutex>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/host/runner.hpp>

namespace failover {
namespace {

// Every lookup below throws InputError, with the reason why there is no process.
ProcessId process_named_by(std::string_view text, const std::string& source) {
    const Strings lines = split(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), '\n');
    const auto pid = parse_number<pid_t>(lines.empty() ? "" : lines.front());
    if (!pid || *pid < 0) {
        throw InputError(source + " does not begin with a process id");
    }
    const auto process = identify_process(*pid);
    if (!process) {
        throw InputError(fmt::format("{} gives {}, which is no running process", source, *pid));
    }
    if (*pid == 1) {
        throw InputError(source + " gives process 1, which the agent never touches");
    }
    return *process;
}

ProcessId process_in_pidfile(const fs::path& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) {
        throw InputError(fmt::format("there is no readable file {}", path.string()));
    }
    const ProcessId process = process_named_by(read_file(path, 65536), path);
    constexpr Duration coarse_timestamps = 2s;
    const Duration file_age = Duration(epoch_ms()) - std::chrono::seconds(file.st_mtime);
    if (process_age(process) + coarse_timestamps < file_age) {
        throw InputError(
            fmt::format("{} is stale: process {} began after it was written", path.string(), process.pid));
    }
    // Otherwise a service that can write its pid file could aim the agent at anybody's process.
    const bool trusted = file.st_uid == 0 || file.st_uid == geteuid();
    if (!trusted && process_owner(process) != file.st_uid) {
        throw InputError(fmt::format("{} belongs to user {}, but process {} does not", path.string(),
                                     file.st_uid, process.pid));
    }
    return process;
}

class ExternalRunner : public Runner {
public:
    ExternalRunner(const Settings& attributes, ServiceScripts scripts)
        : attributes_(attributes),
          scripts_(std::move(scripts)),
          pid_command_(attributes.text("pid.command")) {
        if (kind_ == ServiceKind::unit) {
            const std::string unit = shell_quote(attributes.text("unit"));
            pid_command_ = "systemctl show --property MainPID --value -- " + unit;
            if (scripts_.start.script.empty()) {
                scripts_.start.script = "systemctl start -- " + unit;
            }
            if (scripts_.stop.empty()) {
                scripts_.stop = "systemctl stop -- " + unit;
            }
        }
    }

    ServiceKind kind() const override { return kind_; }
    bool can_start() const override { return !scripts_.start.script.empty(); }
    bool returns_by_itself() const override {
        return attributes_.flag("supervised") && !(can_start() && fs::exists(stopped_marker()));
    }

    ProcessSighting find() const override {
        try {
            const Processes tree =
                process_tree(kind_ == ServiceKind::pidfile ? process_in_pidfile(attributes_.path("pidfile"))
                                                           : ask_for_pid());
            if (std::ranges::count(tree, getpid(), &ProcessId::pid) > 0) {
                return {.reason = "its processes include the agent itself"};
            }
            return {.processes = tree, .reason = tree.empty() ? "it has just ended" : ""};
        } catch (const InputError& error) {
            return {.reason = error.what()};
        }
    }

    pid_t start(const Environment& /*environment*/) const override {
        if (kind_ == ServiceKind::unit) {
            run_service_script(scripts_, "systemctl reset-failed -- " + shell_quote(attributes_.text("unit")),
                               10s);
        }
        start_supervisor(scripts_.start);
        ProcessSighting sighting;
        int status = 0;
        const auto settled = [&] {
            status = read_supervisor_state(scripts_.start.state_file).exit_status.value_or(0);
            sighting = find();
            return !sighting.processes.empty() || status != 0;
        };
        wait_for(settled, attributes_.duration("start.timeout"));
        if (!sighting.processes.empty()) {
            fs::remove(stopped_marker());
            return sighting.processes.front().pid;
        }
        throw std::runtime_error(status == 0 ? "it did not appear after its start command: " + sighting.reason
                                             : fmt::format("its start command exited with status {}; see {}",
                                                           status, scripts_.start.log.string()));
    }

    bool request_stop(Duration grace) const override {
        if (scripts_.stop.empty()) {
            return false;
        }
        write_file(stopped_marker(), "");
        return run_service_script(scripts_, scripts_.stop, grace).ok();
    }

private:
    // A supervisor does not bring back what it was told to stop, so the agent has to.
    fs::path stopped_marker() const {
        return fs::path(scripts_.start.state_file).replace_extension("stopped");
    }

    // One request asks many times, and a container runtime takes tens of milliseconds to answer.
    ProcessId ask_for_pid() const {
        const std::scoped_lock lock(mutex_);
        if (since(asked_) > 1s || !is_alive(last_answer_)) {
            const std::string source = fmt::format("'{}'", pid_command_);
            const CommandResult result = run_service_script(scripts_, pid_command_, 10s);
            // Silence says nothing about the service, and one taken for dead could be started twice.
            if (result.ok()) {
                last_answer_ = process_named_by(result.output, source);
            } else if (result.status || !is_alive(last_answer_)) {
                throw InputError(fmt::format("{} {}", source, result.describe()));
            }
            asked_ = Clock::now();
        }
        return last_answer_;
    }

    Settings attributes_;
    ServiceScripts scripts_;
    std::string pid_command_;
    ServiceKind kind_ = attributes_.given("pidfile") ? ServiceKind::pidfile
                        : attributes_.given("unit")  ? ServiceKind::unit
                                                     : ServiceKind::container;
    mutable std::mutex mutex_;
    mutable Instant asked_;
    mutable ProcessId last_answer_;
};

}  // namespace

std::unique_ptr<Runner> make_external_runner(const Settings& attributes, ServiceScripts scripts) {
    return std::make_unique<ExternalRunner>(attributes, std::move(scripts));
}

}  // namespace failover
