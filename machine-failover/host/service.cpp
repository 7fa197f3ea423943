#include <fmt/core.h>
#include <unistd.h>

#include <machine-failover/host/fault.hpp>
#include <machine-failover/host/overlap.hpp>
#include <machine-failover/host/port_check.hpp>
#include <machine-failover/host/runner.hpp>
#include <machine-failover/host/signals.hpp>

namespace failover {

HostService::HostService(const Host& host, Settings attributes, std::unique_ptr<Runner> runner)
    : host_(host),
      attributes_(std::move(attributes)),
      name_(attributes_.text("name")),
      runner_(std::move(runner)),
      port_check_(std::make_unique<PortCheck>(host, *this)) {}

HostService::~HostService() = default;

ServiceKind HostService::kind() const {
    return runner_->kind();
}

fs::path HostService::dir() const {
    const fs::path declared = attributes_.path("dir");
    return declared.empty() || !is_whole_container() ? declared
                                                     : runner_->container_root() / declared.relative_path();
}

fs::path HostService::container_root() const {
    return runner_->container_root();
}

void HostService::kill_container() const {
    runner_->kill_container(require_running());
}

NamedLock HostService::lock() const {
    return host_.lock("service " + name_);
}

ServiceStatus HostService::status() const {
    const ProcessSighting sighting = runner_->find();
    const bool running = sighting.is_running();
    ServiceStatus status{.name = name_,
                         .running = running,
                         .can_start = runner_->can_start(),
                         .exit_status = sighting.exit_status,
                         .reason = sighting.reason};
    if (running) {
        status.pid = sighting.processes.front().pid;
        status.uptime = std::max(process_age(sighting.processes.front()), 0ms);
    }
    // A container that does not run has no network namespace to look in.
    if (port() != 0 && (running || kind() != ServiceKind::container)) {
        status.listening = is_port_open(status.pid.value_or(getpid()), port());
    }
    return status;
}

std::optional<ProcessId> HostService::main_process() const {
    const ProcessSighting sighting = runner_->find();
    return sighting.is_running() ? std::optional(sighting.processes.front()) : std::nullopt;
}

Processes HostService::processes() const {
    return runner_->find().processes;
}

Processes HostService::require_running() const {
    ProcessSighting sighting = runner_->find();
    if (sighting.processes.empty()) {
        throw Conflict(fmt::format("service {} is not running: {}", name_, sighting.reason));
    }
    return std::move(sighting.processes);
}

Presence HostService::presence(const std::string& fault) const {
    if (Processes found = processes(); !found.empty()) {
        return {.processes = std::move(found)};
    }
    Strings others = faults_that_may_end(host_, *this, fault);
    // A restart may have finished, and left the ledger, since the first look.
    return others.empty() ? Presence{.processes = processes()} : Presence{.ended_by = std::move(others)};
}

void HostService::require_expected(const std::string& fault) const {
    // A supervised service may be between two runs.
    if (!wait_for([&] { return presence(fault).is_expected(); }, runner_->returns_by_itself() ? 2s : 0s)) {
        require_running();
    }
}

void HostService::note_late_exit_risk(const std::string& fault) const {
    const std::scoped_lock guard(late_exit_mutex_);
    late_exit_cause_ = fault;
    late_exit_noted_ = Clock::now();
}

std::string HostService::late_exit_cause() const {
    const std::scoped_lock guard(late_exit_mutex_);
    return since(late_exit_noted_) < 5s ? late_exit_cause_ : "";
}

std::string HostService::signal_obstacle() const {
    try {
        if (kind() != ServiceKind::managed) {
            signal_all(processes(), 0);
        }
        return {};
    } catch (const std::system_error& error) {
        return error.what();
    }
}

std::string HostService::restart_obstacle() const {
    if (!runner_->can_start() && !supervised()) {
        return fmt::format(
            "the agent could not start {} again: give it a <start> command, or supervised=\"true\"", name_);
    }
    return signal_obstacle();
}

Strings HostService::held_down_by() const {
    Strings faults;
    for (const Hold& hold : host_.ledger().holds(name_, HoldKind::down)) {
        faults.push_back(hold.fault);
    }
    return faults;
}

void HostService::start() const {
    const NamedLock exclusive = lock();
    if (const Strings holders = held_down_by(); !holders.empty()) {
        throw Conflict(fmt::format("service {} is held down by {}", name_, join(holders)));
    }
    if (!main_process() && !runner_->can_start() && !supervised()) {
        throw Conflict(fmt::format("service {} has no <start> command", name_));
    }
    // A supervisor that is not the agent's own may have been told to leave it stopped.
    const auto left_to_supervisor = [this] {
        return kind() == ServiceKind::managed ? runner_->returns_by_itself() : !runner_->can_start();
    };
    ensure_running(left_to_supervisor, attributes_.duration("start.timeout"));
}

Json HostService::start_despite_faults(const std::string& fault, bool await_supervisor) const {
    const auto left_to_supervisor = [&] {
        return (await_supervisor || runner_->returns_by_itself()) && !runner_->supervisor_gave_up();
    };
    const Duration timeout = attributes_.duration("start.timeout");
    const bool was_hindered = !faults_that_hinder_start(host_, *this, fault).empty();
    try {
        // A service that exits at once may never be seen, and the heal must not wait long for it.
        return ensure_running(left_to_supervisor, was_hindered ? std::min<Duration>(timeout, 5s) : timeout);
    } catch (const std::runtime_error& error) {
        Strings obstacles;
        for (const LedgerEntry& entry : faults_that_hinder_start(host_, *this, fault)) {
            if (entry.state != FaultState::healing) {
                obstacles.push_back(entry.id);
            }
        }
        // The last of those faults to heal starts the service.
        if (!obstacles.empty()) {
            return {{"start_failed", error.what()}, {"start_hindered_by", obstacles}};
        }
        if (!was_hindered) {
            throw;
        }
    }
    return ensure_running(left_to_supervisor, timeout);
}

Json HostService::ensure_running(const std::function<bool()>& left_to_supervisor, Duration timeout) const {
    ProcessSighting sighting = runner_->find();
    const ProcessId earlier_run = sighting.latest_run;
    const auto has_started = [&] { return sighting.is_running() || sighting.latest_run != earlier_run; };
    const auto is_settled = [&] {
        if (has_started() || !left_to_supervisor()) {
            return true;
        }
        sighting = runner_->find();
        return has_started();
    };
    if (!wait_for(is_settled, timeout)) {
        throw std::runtime_error(fmt::format("no supervisor started {} within {}: {}", name_,
                                             format_duration(timeout), sighting.reason));
    }
    if (has_started()) {
        const ProcessId main = sighting.is_running() ? sighting.processes.front() : sighting.latest_run;
        return {{"pid", main.pid}, {"started_by_agent", false}};
    }
    try {
        Environment environment;
        for (const Family& family : host_.families()) {
            if (family.before_start && kind() == ServiceKind::managed) {
                family.before_start(host_, *this, environment);
            }
        }
        const pid_t pid = runner_->start(environment, timeout);
        note_late_exit_risk({});
        return {{"pid", pid}, {"started_by_agent", true}};
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot start {}: {}", name_, error.what()));
    }
}

}  // namespace failover
