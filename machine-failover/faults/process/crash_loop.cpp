#include <machine-failover/faults/process/process_faults.hpp>

namespace failover {
namespace {

// Adds a kill to the record's totals, unless it found no process.
void count_kill(Injection& injection, const Proof& kill) {
    const int ended = kill.evidence.at("contact");
    const Json& totals = injection.record();
    injection.save({{"kills", totals.value("kills", 0) + (ended > 0 ? 1 : 0)},
                    {"contact", totals.value("contact", 0) + ended}});
}

}  // namespace

Proof CrashLoop::apply(Injection& injection) const {
    Proof first = injection.service().take_down(injection.id(), kill_ending(injection));
    count_kill(injection, first);
    injection.start_helper(30s);
    return first;
}

void CrashLoop::run_helper(Injection& injection, Helper& helper) const {
    helper.ready({});
    while (sleep_for(injection.params().duration("down"), helper.stop)) {
        try {
            DownFault::undo(injection);
        } catch (const std::runtime_error&) {
            continue;  // the start is tried again, and the heal reports one that still fails
        }
        if (!sleep_for(injection.params().duration("up"), helper.stop)) {
            return;
        }
        count_kill(injection, injection.service().take_down(injection.id(), kill_ending(injection)));
    }
}

Proof CrashLoop::undo(Injection& injection) const {
    Proof proof = DownFault::undo(injection);
    proof.evidence["kills"] = injection.record().value("kills", 0);
    if (injection.record().contains("contact")) {
        proof.evidence["contact"] = injection.record().at("contact");
    }
    return proof;
}

}  // namespace failover
