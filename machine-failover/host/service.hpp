// A <service> of the agent's file. Faults change it only through the methods here, which is what lets several
// of them overlap and heal in any order. Safe across threads and processes.
#pragma once

#include <memory>
#include <mutex>

#include <machine-failover/host/ledger.hpp>
#include <machine-failover/host/lock.hpp>

namespace failover {

class Host;
class PortCheck;
class Runner;

using Environment = std::map<std::string, std::string>;

// A sound request that the node's present state rules out. Nothing was changed.
class Conflict : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class ServiceKind {
    pidfile,
    unit,
    container,  // found by pid.command or docker.container
    pod,        // found by pod.container
    managed,    // <run> under the agent's own supervisor
};

enum class Ending {
    kill,           // SIGKILL; a supervisor may start it again
    stop,           // cleanly, and SIGKILL after the grace period
    kill_and_hold,  // SIGKILL, and the agent's own supervisor or systemd is kept from starting it again
};

// A service as one fault finds it.
struct Presence {
    Processes processes;
    Strings ended_by;  // if it has no process: the other faults in force that account for that

    // Whether it runs, or would but for those faults.
    bool is_expected() const { return !processes.empty() || !ended_by.empty(); }
};

class HostService {
public:
    HostService(const Host& host, Settings attributes, std::unique_ptr<Runner> runner);
    ~HostService();

    const std::string& name() const { return name_; }
    ServiceKind kind() const;
    // Those of <service>, with the ones that families add.
    const Settings& attributes() const { return attributes_; }
    // Absolute; empty if not declared.
    fs::path dir() const;
    // Whether it is found by pod.container or docker.container. Its `dir` is then a path in that container.
    bool is_whole_container() const {
        return attributes_.given("pod.container") || attributes_.given("docker.container");
    }
    // A path to that container's root directory. Empty for any other service.
    fs::path container_root() const;
    // 0 if not declared.
    int port() const { return static_cast<int>(attributes_.integer("port")); }
    bool supervised() const { return attributes_.flag("supervised"); }

    ServiceStatus status() const;
    // Nothing if it is not running.
    std::optional<ProcessId> main_process() const;
    // The main process first. A unit that is not running may still have some in its cgroup.
    Processes processes() const;
    // The same, for plan(): throws Conflict, with the cause, if it is not running.
    Processes require_running() const;
    Presence presence(const std::string& fault) const;
    // For plan(): throws Conflict, with the cause, if it is not running and no other fault accounts for that.
    void require_expected(const std::string& fault) const;
    // Notes that `fault` has healed, and that the service may yet exit of it. Only this process remembers
    // that.
    void note_late_exit_risk(const std::string& fault) const;
    // That fault, for a few seconds and until the agent next starts the service. Otherwise empty.
    std::string late_exit_cause() const;
    // For obstacle(): why the agent may not signal it, or empty.
    std::string signal_obstacle() const;
    // For obstacle(): why it could not be taken down and brought back, or empty.
    std::string restart_obstacle() const;

    // Starts it unless it runs. Throws Conflict while a fault holds it down.
    void start() const;

    // Ends every process, paused or not, and holds the service down for `fault`. Proven once all are gone
    // and nothing that they leave serves the port.
    Proof take_down(const std::string& fault, Ending ending, Duration grace = 10s) const;
    // Lifts that hold, if there is one, and starts the service unless another fault holds it down. If it is
    // supervised, or with `await_supervisor`, this waits for the supervisor to do so. A start that fails
    // under a fault such as DiskError shows only in the evidence.
    Proof bring_up(const std::string& fault, bool await_supervisor = false) const;
    // Lifts that hold and starts nothing.
    Proof leave_down(const std::string& fault) const;
    // If something else has started the service, lifts that hold and returns the new main process.
    std::optional<ProcessId> release_if_back(const std::string& fault) const;
    // The faults that hold it down.
    Strings held_down_by() const;

    // Kills a pod's container. The agent's own container mostly ends with it, so there is no proof and no
    // hold: kubelet starts it again. Throws Conflict for any other service.
    void kill_container() const;

    // Stops every process with SIGSTOP and holds them for `fault`. Proven once every thread has stopped and
    // no other process serves the port.
    Proof pause(const std::string& fault) const;
    // Lifts that hold and resumes those processes that no other fault holds.
    Proof unpause(const std::string& fault) const;

private:
    // The methods after this one need its lock.
    NamedLock lock() const;
    Processes held_processes(HoldKind kind, const std::string& fault) const;
    Processes freeze(HoldKind kind, const std::string& fault, Duration timeout) const;
    bool stop_cleanly(const Processes& processes, Duration grace) const;
    Proof finish_ending(const std::string& fault) const;
    Json ensure_running(const std::function<bool()>& left_to_supervisor, Duration timeout) const;
    Json start_despite_faults(const std::string& fault, bool await_supervisor) const;

    const Host& host_;
    Settings attributes_;
    std::string name_;
    std::unique_ptr<Runner> runner_;
    std::unique_ptr<PortCheck> port_check_;
    mutable std::mutex late_exit_mutex_;
    mutable std::string late_exit_cause_;
    mutable Instant late_exit_noted_;
};

}  // namespace failover
