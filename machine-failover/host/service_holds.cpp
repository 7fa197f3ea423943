// The methods of HostService by which faults end or pause a service, and hold it so.
#include <csignal>

#include <machine-failover/host/overlap.hpp>
#include <machine-failover/host/port_check.hpp>
#include <machine-failover/host/runner.hpp>
#include <machine-failover/host/signals.hpp>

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

// Proven unless there is a `reason` against it.
Proof with_verdict(Proof proof, const std::string& reason) {
    proof.proven = reason.empty();
    if (!proof.proven) {
        proof.evidence["reason"] = reason;
    }
    return proof;
}

}  // namespace

Processes HostService::held_processes(HoldKind kind, const std::string& fault) const {
    const std::vector<Hold> holds = host_.ledger().holds(name_, kind);
    const auto own = std::ranges::find(holds, fault, &Hold::fault);
    return own == holds.end() ? Processes() : own->processes;
}

Processes HostService::freeze(HoldKind kind, const std::string& fault, Duration timeout) const {
    const Instant deadline = Clock::now() + timeout;
    Processes frozen;
    // A process may fork just before it stops, so this looks again until nothing new appears.
    for (Processes fresh; !(fresh = add_newcomers(frozen, processes())).empty();) {
        host_.ledger().set_hold(name_, kind, {fault, frozen});
        stop_all(fresh);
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
    const Presence found = presence(fault);
    Processes victims = found.processes;
    const PortCheck::Before port_before = port_check_->look(victims);
    const Strings earlier = victims.empty() ? found.ended_by : held_down_by();
    host_.ledger().set_hold(name_, HoldKind::down, {fault, victims});
    const std::function<void()> finish = runner_->prepare_ending(ending);
    if (ending == Ending::stop && !victims.empty()) {
        proof.evidence["clean"] = stop_cleanly(victims, grace);
        // A unit's cgroup also shows what was forked and orphaned during the stop.
        add_newcomers(victims, kind() == ServiceKind::unit ? processes() : Processes());
    } else {
        // Frozen first, so that none of them sees another die or escapes by forking.
        add_newcomers(victims, freeze(HoldKind::down, fault, 1s));
    }
    add_newcomers(victims, {});
    const bool gone = kill_all(victims);
    if (finish) {
        finish();
    }

    proof.evidence["ended"] = pids_of(victims);
    proof.evidence["contact"] = victims.size();
    proof.evidence["took_ms"] = since(began).count();
    if (!earlier.empty()) {
        proof.evidence["already_down_by"] = earlier;
    }
    if (!gone) {
        return with_verdict(proof, "a process outlived SIGKILL");
    }
    return with_verdict(proof, victims.empty() && earlier.empty()
                                   ? "the service was not running"
                                   : port_check_->missed_server(port_before, victims));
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
        proof.evidence.update(start_despite_faults(fault, await_supervisor));
    }
    return proof;
}

Proof HostService::leave_down(const std::string& fault) const {
    const NamedLock exclusive = lock();
    return finish_ending(fault);
}

std::optional<ProcessId> HostService::release_if_back(const std::string& fault) const {
    // The first look spares other faults the wait for this lock.
    if (!main_process()) {
        return std::nullopt;
    }
    const NamedLock exclusive = lock();
    const std::optional<ProcessId> main = main_process();
    if (!main || contains(held_processes(HoldKind::down, fault), *main)) {
        return std::nullopt;
    }
    host_.ledger().drop_hold(name_, HoldKind::down, fault);
    return main;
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
    const PortCheck::Before port_before = port_check_->look(processes());
    Processes frozen = freeze(HoldKind::paused, fault, 10s);
    std::erase_if(frozen, std::not_fn(is_alive));
    Proof proof{.evidence = {{"service", name_}, {"stopped", pids_of(frozen)}, {"contact", frozen.size()}}};
    if (frozen.empty()) {
        const Strings others = faults_that_may_end(host_, *this, fault);
        proof.evidence["already_down_by"] = others;
        return with_verdict(proof, others.empty() ? "the service was not running" : "");
    }
    // One that was waiting for its disk runs for a moment more, on its way to stopping.
    const bool halted = wait_for([&] { return std::ranges::all_of(frozen, has_halted); }, 2s, {}, 1ms);
    return with_verdict(proof,
                        halted ? port_check_->missed_server(port_before, frozen) : "a thread did not stop");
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
