#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/host/fault.hpp>
#include <failover/host/port.hpp>
#include <failover/host/runner.hpp>
#include <failover/host/signals.hpp>

namespace failover {
namespace {

// A thread in an uninterruptible wait stops as it leaves the kernel, so it runs none of its own code either.
bool has_halted(const ProcessId& process) {
    return is_stopped(process) || process_state(process).value_or('D') == 'D';
}

// Returns those of `processes`, and of their descendants, that `known` did not yet hold.
Processes add_newcomers(Processes& known, Processes processes) {
    for (const ProcessId& process : known) {
        const Processes children = descendants_of(process);
        processes.insert(processes.end(), children.begin(), children.end());
    }
    Processes newcomers;
    for (const ProcessId& process : processes) {
        if (!contains(known, process)) {
            known.push_back(process);
            newcomers.push_back(process);
        }
    }
    return newcomers;
}

}  // namespace

HostService::HostService(const Host& host, Settings attributes, std::unique_ptr<Runner> runner)
    : host_(host),
      attributes_(std::move(attributes)),
      name_(attributes_.text("name")),
      runner_(std::move(runner)) {}

HostService::~HostService() = default;

ServiceKind HostService::kind() const {
    return runner_->kind();
}

NamedLock HostService::lock() const {
    return host_.lock("service " + name_);
}

ServiceStatus HostService::status() const {
    const ProcessSighting sighting = runner_->find();
    const bool running = !sighting.processes.empty();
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

Processes HostService::held_processes(HoldKind kind, const std::string& fault) const {
    const std::vector<Hold> holds = host_.ledger().holds(name_, kind);
    const auto own = std::ranges::find(holds, fault, &Hold::fault);
    return own == holds.end() ? Processes() : own->processes;
}

void HostService::start() const {
    const NamedLock exclusive = lock();
    if (const Strings holders = held_down_by(); !holders.empty()) {
        throw Conflict(fmt::format("service {} is held down by {}", name_, join(holders)));
    }
    if (processes().empty() && !runner_->can_start() && !supervised()) {
        throw Conflict(fmt::format("service {} has no <start> command", name_));
    }
    // A supervisor that is not the agent's own may have been told to leave it stopped.
    ensure_running([this] {
        return kind() == ServiceKind::managed ? runner_->returns_by_itself() : !runner_->can_start();
    });
}

Json HostService::ensure_running(const std::function<bool()>& left_to_supervisor) const {
    Processes found;
    const bool settled = wait_for([&] { return !(found = processes()).empty() || !left_to_supervisor(); },
                                  attributes_.duration("start.timeout"));
    if (!found.empty()) {
        return {{"pid", found.front().pid}, {"started_by_agent", false}};
    }
    if (!settled) {
        throw std::runtime_error(fmt::format("no supervisor started {} within {}: {}", name_,
                                             attributes_.text("start.timeout"), status().reason));
    }
    try {
        Environment environment;
        for (const Family& family : host_.families()) {
            if (family.before_start && kind() == ServiceKind::managed) {
                family.before_start(host_, *this, environment);
            }
        }
        return {{"pid", runner_->start(environment)}, {"started_by_agent", true}};
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot start {}: {}", name_, error.what()));
    }
}

Processes HostService::freeze(HoldKind kind, const std::string& fault, Duration timeout) const {
    const Instant deadline = Clock::now() + timeout;
    Processes frozen;
    // A process may fork just before it stops, so this looks again until nothing new appears.
    for (Processes fresh; !(fresh = add_newcomers(frozen, processes())).empty();) {
        host_.ledger().set_hold(name_, kind, {fault, frozen});
        signal_all(fresh, SIGSTOP);
        const auto halted = [&] { return std::ranges::all_of(fresh, has_halted); };
        if (!wait_for(halted, between(Clock::now(), deadline), {}, 1ms) || Clock::now() > deadline) {
            break;
        }
    }
    return frozen;
}

Proof HostService::take_down(const std::string& fault, Ending ending, Duration grace) const {
    const NamedLock exclusive = lock();
    const Instant began = Clock::now();
    Proof proof{.evidence = {{"service", name_}}};
    const Strings earlier = held_down_by();
    Processes victims = processes();
    host_.ledger().set_hold(name_, HoldKind::down, {fault, victims});
    runner_->before_ending(ending);
    if (ending == Ending::stop && !victims.empty()) {
        proof.evidence["clean"] = stop_cleanly(victims, grace);
    } else {
        // Frozen first, so that none of them sees another die or escapes by forking.
        add_newcomers(victims, freeze(HoldKind::down, fault, 1s));
    }
    add_newcomers(victims, {});
    const bool gone = kill_all(victims);
    runner_->after_ending(ending);

    proof.proven = gone && !(victims.empty() && earlier.empty());
    proof.evidence["ended"] = pids_of(victims);
    proof.evidence["took_ms"] = since(began).count();
    if (!earlier.empty()) {
        proof.evidence["already_down_by"] = earlier;
    }
    if (!proof.proven) {
        proof.evidence["reason"] = gone ? "the service was not running" : "a process outlived SIGKILL";
    }
    return proof;
}

bool HostService::stop_cleanly(const Processes& processes, Duration grace) const {
    const Instant deadline = Clock::now() + grace;
    signal_all(processes, SIGCONT);
    if (!runner_->request_stop(grace)) {
        signal_all(processes, SIGTERM);
    }
    return await_exit(processes, between(Clock::now(), deadline));
}

Proof HostService::bring_up(const std::string& fault, bool await_supervisor) const {
    const NamedLock exclusive = lock();
    Proof proof = finish_ending(fault);
    if (!proof.proven) {
        return proof;
    }
    if (const Strings holders = held_down_by(); !holders.empty()) {
        proof.evidence["still_down_by"] = holders;
    } else {
        proof.evidence.update(
            ensure_running([&] { return await_supervisor || runner_->returns_by_itself(); }));
    }
    return proof;
}

Proof HostService::leave_down(const std::string& fault) const {
    const NamedLock exclusive = lock();
    return finish_ending(fault);
}

Proof HostService::finish_ending(const std::string& fault) const {
    // An agent that died half-way may have left them frozen, or shutting down.
    Processes victims = held_processes(HoldKind::down, fault);
    add_newcomers(victims, {});
    if (!kill_all(victims)) {
        return {.evidence = {{"service", name_}, {"reason", "an old process outlived SIGKILL"}}};
    }
    host_.ledger().drop_hold(name_, HoldKind::down, fault);
    return {true, {{"service", name_}}};
}

Proof HostService::pause(const std::string& fault) const {
    const NamedLock exclusive = lock();
    Processes frozen = freeze(HoldKind::paused, fault, 10s);
    std::erase_if(frozen, std::not_fn(is_alive));
    // One that was waiting for its disk runs for a moment more, on its way to stopping.
    const auto halted = [&] { return std::ranges::all_of(frozen, has_halted); };
    Proof proof{!frozen.empty() && wait_for(halted, 2s, {}, 1ms),
                {{"service", name_}, {"stopped", pids_of(frozen)}}};
    if (!proof.proven) {
        proof.evidence["reason"] = frozen.empty() ? "the service was not running" : "a thread did not stop";
    }
    return proof;
}

Proof HostService::unpause(const std::string& fault) const {
    const NamedLock exclusive = lock();
    Processes freed = held_processes(HoldKind::paused, fault);
    std::erase_if(freed, std::not_fn(is_alive));
    Proof proof{.evidence = {{"service", name_}}};
    for (const Hold& hold : host_.ledger().holds(name_, HoldKind::paused)) {
        const auto held = [&](const ProcessId& process) { return contains(hold.processes, process); };
        if (hold.fault != fault && std::erase_if(freed, held) > 0) {
            proof.evidence["still_paused_by"].push_back(hold.fault);
        }
    }
    if (!wait_for([&] { return std::ranges::all_of(freed, has_halted); }, 200ms, {}, 1ms)) {
        proof.evidence["lapsed"] = "something else resumed the service before the pause was healed";
    }
    signal_all(freed, SIGCONT);
    // State 't' is a tracer's doing, such as another fault's, and not this pause.
    const auto is_paused = [](const ProcessId& process) { return process_state(process) == 'T'; };
    proof.proven = wait_for([&] { return std::ranges::none_of(freed, is_paused); }, 5s, {}, 1ms);
    proof.evidence["resumed"] = pids_of(freed);
    if (proof.proven) {
        host_.ledger().drop_hold(name_, HoldKind::paused, fault);
    } else {
        proof.evidence["reason"] = "a process is still stopped after SIGCONT";
    }
    return proof;
}

}  // namespace failover
