#include <failover/process_faults/process_faults.hpp>

namespace failover {

Proof CrashLoop::apply(Injection& injection) const {
    Proof first = injection.service().take_down(injection.id(), Ending::kill);
    injection.save({{"kills", first.evidence.at("ended").empty() ? 0 : 1}});
    injection.start_helper();
    return first;
}

void CrashLoop::run_helper(Injection& injection, Helper& helper) const {
    helper.ready({});
    int kills = injection.record().at("kills");
    while (sleep_for(injection.params().duration("down"), helper.stop)) {
        DownFault::undo(injection);
        if (!sleep_for(injection.params().duration("up"), helper.stop)) {
            return;
        }
        if (!injection.service().take_down(injection.id(), Ending::kill).evidence.at("ended").empty()) {
            injection.save({{"kills", ++kills}});
        }
    }
}

Proof CrashLoop::undo(Injection& injection) const {
    Proof proof = DownFault::undo(injection);
    proof.evidence["kills"] = injection.record().value("kills", 0);
    return proof;
}

}  // namespace failover
