// How one kind of service is found, started and asked to stop. HostService adds the rules that all kinds
// share. Thread-safe.
#pragma once

#include <machine-failover/host/service.hpp>
#include <machine-failover/host/supervisor.hpp>

namespace failover {

struct ProcessSighting {
    Processes processes;  // the main one first
    std::string reason;   // why it does not run
    std::optional<int> exit_status;
    bool only_leftovers = false;  // the service has ended, and `processes` outlived it
    ProcessId latest_run;  // of a managed service: the main process of its last run, even if that ended

    bool is_running() const { return !processes.empty() && !only_leftovers; }
};

class Runner {
public:
    virtual ~Runner() = default;

    virtual ServiceKind kind() const = 0;
    virtual ProcessSighting find() const = 0;
    virtual bool can_start() const = 0;
    // Returns the main process's pid. Throws std::runtime_error.
    virtual pid_t start(const Environment& environment, Duration timeout) const = 0;
    // Whether something other than the agent is going to start it.
    virtual bool returns_by_itself() const = 0;
    // Whether a supervisor that should start it is known to have stopped trying.
    virtual bool supervisor_gave_up() const { return false; }
    // Asks for a clean stop by the service's own means. Returns false if it has none.
    virtual bool request_stop(Duration grace) const = 0;
    // Called before every ending. Returns what is left to do once the processes have gone, if anything.
    virtual std::function<void()> prepare_ending(Ending /*ending*/) const { return {}; }
    // Of a service that is a whole container: a path to its root directory, which is good while it runs.
    virtual fs::path container_root() const { return {}; }
    // Of a pod's container: see HostService::kill_container().
    virtual void kill_container(const Processes& /*processes*/) const {
        throw Conflict("only a pod's container can be killed without a lease");
    }
};

struct ServiceScripts {
    Supervision start;  // with no script if the file gives none
    std::string stop;
};

std::unique_ptr<Runner> make_managed_runner(const Settings& attributes, ServiceScripts scripts);
std::unique_ptr<Runner> make_unit_runner(const Settings& attributes, ServiceScripts scripts);
// For `pidfile` and `pid.command`.
std::unique_ptr<Runner> make_external_runner(const Settings& attributes, ServiceScripts scripts);

// Runs `script` to its end, in the directory and as the user that the start command gets.
CommandResult run_service_script(const ServiceScripts& scripts, const std::string& script, Duration timeout);

}  // namespace failover
