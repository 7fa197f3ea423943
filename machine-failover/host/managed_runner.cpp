#include <csignal>

#include <fmt/core.h>

#include <machine-failover/host/runner.hpp>

namespace failover {
namespace {

// A process forked during a clean stop would keep the supervisor waiting.
void see_off(const ProcessId& supervisor) {
    const auto has_gone = [&] {
        for (const ProcessId& straggler : descendants_of(supervisor)) {
            send_signal(straggler, SIGKILL);
        }
        return !is_alive(supervisor);
    };
    wait_for(has_gone, 5s, {}, 1ms);
}

class ManagedRunner : public Runner {
public:
    explicit ManagedRunner(ServiceScripts scripts) : scripts_(std::move(scripts)) {}

    ServiceKind kind() const override { return ServiceKind::managed; }
    bool can_start() const override { return true; }

    bool returns_by_itself() const override {
        const SupervisorState now = state();
        return scripts_.start.restart && !now.stopping && is_alive(now.supervisor);
    }

    ProcessSighting find() const override {
        const SupervisorState now = state();
        ProcessSighting sighting{.processes = process_tree(now.command),
                                 .exit_status = now.exit_status,
                                 .latest_run = now.command};
        if (sighting.processes.empty()) {
            sighting.reason = now.exit_status ? fmt::format("it exited with status {}", *now.exit_status)
                                              : "it has not been started";
            return sighting;
        }
        for (const ProcessId& process : descendants_of(now.supervisor)) {
            if (!contains(sighting.processes, process)) {
                sighting.processes.push_back(process);
            }
        }
        return sighting;
    }

    pid_t start(const Environment& environment, Duration /*timeout*/) const override {
        Supervision supervision = scripts_.start;
        if (!fs::is_directory(supervision.directory)) {
            throw std::runtime_error(fmt::format("{} is not a directory", supervision.directory.string()));
        }
        if (const SupervisorState previous = state(); previous.stopping) {
            see_off(previous.supervisor);
        }
        supervision.environment = environment;
        return start_supervisor(supervision);
    }

    bool request_stop(Duration grace) const override {
        return !scripts_.stop.empty() && run_service_script(scripts_, scripts_.stop, grace).ok();
    }

    std::function<void()> prepare_ending(Ending ending) const override {
        if (ending == Ending::kill && scripts_.start.restart) {
            return {};
        }
        const ProcessId supervisor = state().supervisor;
        send_signal(supervisor, SIGTERM);
        return [supervisor] { see_off(supervisor); };
    }

private:
    SupervisorState state() const { return read_supervisor_state(scripts_.start.state_file); }

    ServiceScripts scripts_;
};

}  // namespace

std::unique_ptr<Runner> make_managed_runner(const Settings& attributes, ServiceScripts scripts) {
    scripts.start.foreground = true;
    scripts.start.restart = attributes.flag("supervised");
    return std::make_unique<ManagedRunner>(std::move(scripts));
}

}  // namespace failover
