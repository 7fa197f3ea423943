#include <machine-failover/faults/process/process_faults.hpp>

// The record holds "boot" and "down_at_ms", the uptime at which the service had gone. "in_force_ms" joins
// them when the service is seen to run again.

namespace failover {
namespace {

// Returns whether the service has come back. The time is that of its new process's start, not of this look.
bool note_early_return(Injection& injection) {
    Json record = injection.record();
    if (record.contains("in_force_ms") || record.value("boot", "") != boot_id()) {
        return record.contains("in_force_ms");
    }
    const std::optional<ProcessId> main = injection.service().release_if_back(injection.id());
    if (main) {
        const Duration down_at(record.at("down_at_ms").get<std::int64_t>());
        record["in_force_ms"] = std::max(uptime() - process_age(*main) - down_at, 0ms).count();
        injection.save(record);
    }
    return main.has_value();
}

}  // namespace

Proof OutageFault::apply(Injection& injection) const {
    const HostService& service = injection.service();
    const Ending how = ending(injection);
    Proof proof = service.take_down(injection.id(), how,
                                    how == Ending::stop ? injection.params().duration("grace") : 0s);
    injection.save({{"boot", boot_id()}, {"down_at_ms", uptime().count()}});
    // Only the agent's own supervisor is sure to leave a service down.
    if (service.kind() != ServiceKind::managed || how == Ending::kill) {
        injection.start_helper(30s);
    }
    return proof;
}

void OutageFault::run_helper(Injection& injection, Helper& helper) const {
    helper.ready({});
    // Finding a unit or container runs a command, which must not take much of the node's time.
    for (Instant look = Clock::now(); !note_early_return(injection); look = Clock::now()) {
        if (!sleep_for(std::clamp<Duration>(10 * since(look), 50ms, 1s), helper.stop)) {
            return;
        }
    }
}

Proof OutageFault::undo(Injection& injection) const {
    // When a heal is tried again, a process that its first attempt started is no early return.
    const bool is_first_attempt = injection.entry().state != FaultState::healing;
    const bool came_back =
        is_first_attempt ? note_early_return(injection) : injection.record().contains("in_force_ms");
    Proof proof = DownFault::undo(injection);
    if (came_back) {
        proof.evidence["in_force_ms"] = injection.record().at("in_force_ms");
    }
    return proof;
}

}  // namespace failover
