#include <fmt/core.h>

#include <machine-failover/host/cgroup.hpp>
#include <machine-failover/host/external_runner.hpp>
#include <machine-failover/host/signals.hpp>

namespace failover {
namespace {

std::string systemctl_command(std::string_view verb, const std::string& unit) {
    return fmt::format("systemctl {} -- {}", verb, shell_quote(unit));
}

std::string show_command(std::string_view property, const std::string& unit) {
    return systemctl_command(fmt::format("show --property {} --value", property), unit);
}

class UnitRunner : public ExternalRunner {
public:
    UnitRunner(const Settings& attributes, ServiceScripts scripts)
        : ExternalRunner(attributes, std::move(scripts), show_command("MainPID", attributes.text("unit"))),
          unit_(attributes.text("unit")) {}

    ServiceKind kind() const override { return ServiceKind::unit; }

    bool supervisor_gave_up() const override {
        // `Result` names the start limit only if the last run had not failed in another way.
        return contains(Strings{"failed", "inactive"}, property("ActiveState")) &&
               (is_restarted_by_systemd() || property("Result") == "start-limit-hit");
    }

    pid_t start(const Environment& environment, Duration timeout) const override {
        reset_start_limit();
        return ExternalRunner::start(environment, timeout);
    }

    std::function<void()> prepare_ending(Ending ending) const override {
        if (ending == Ending::stop) {
            return {};
        }
        // Otherwise repeated kills would trip the limit, and with it the unit's StartLimitAction.
        reset_start_limit();
        // systemd would stop the units that depend on this one too, and nothing would start those again.
        if (ending == Ending::kill || !is_restarted_by_systemd() ||
            !property("RequiredBy,BoundBy,ConsistsOf,PropagatesStopTo").empty()) {
            return {};
        }
        return [this] { cancel_restart(); };
    }

private:
    // Empty if systemctl fails.
    std::string property(std::string_view name) const {
        const CommandResult result = run(show_command(name, unit_));
        return result.ok() ? std::string(trim(result.output)) : "";
    }

    bool is_restarted_by_systemd() const {
        const std::string policy = property("Restart");
        return policy == "always" || policy.starts_with("on-");
    }

    void reset_start_limit() const { run(systemctl_command("reset-failed", unit_)); }

    // A stop job replaces the pending restart. It changes no file and no setting of the unit.
    void cancel_restart() const {
        mark_stopped();
        if (run(systemctl_command("stop", unit_)).ok()) {
            kill_all(find().processes);  // what a restart that came first has left
        }
    }

    // Empty while the unit has no group. A group's name stays the same from one run to the next.
    std::string control_group(const ProcessId& main) const {
        const std::scoped_lock lock(group_mutex_);
        if (group_.empty() && (main != group_asked_for_ || since(group_asked_) > 1s)) {
            group_ = control_group_of(main, unit_);
            // Only systemd knows the group of an alias, or of a unit without a main process.
            if (const std::string answer = group_.empty() ? property("ControlGroup") : "";
                answer.starts_with('/')) {
                group_ = answer;
            }
            group_asked_for_ = main;
            group_asked_ = Clock::now();
        }
        return group_;
    }

    void add_other_processes(ProcessSighting& sighting) const override {
        Processes& processes = sighting.processes;
        const bool has_main = !processes.empty();
        for (const ProcessId& member :
             processes_in_control_group(control_group(has_main ? processes.front() : ProcessId()))) {
            if (!contains(processes, member)) {
                processes.push_back(member);
            }
        }
        // An active unit may have no main process at all, as with Type=forking or Type=oneshot.
        if (!has_main && !processes.empty()) {
            sighting.only_leftovers = contains(Strings{"inactive", "failed", "activating", "deactivating"},
                                               property("ActiveState")) ||
                                      property("MainPID") != "0";
            sighting.reason =
                sighting.only_leftovers ? "only processes that it left behind are in its cgroup" : "";
        }
    }

    std::string unit_;
    mutable std::mutex group_mutex_;
    mutable std::string group_;
    mutable ProcessId group_asked_for_;
    mutable Instant group_asked_;
};

}  // namespace

std::unique_ptr<Runner> make_unit_runner(const Settings& attributes, ServiceScripts scripts) {
    if (scripts.start.script.empty()) {
        scripts.start.script = systemctl_command("start", attributes.text("unit"));
    }
    if (scripts.stop.empty()) {
        scripts.stop = systemctl_command("stop", attributes.text("unit"));
    }
    return std::make_unique<UnitRunner>(attributes, std::move(scripts));
}

}  // namespace failover
