#include <machine-failover/faults/pressure/pressure.hpp>
#include <machine-failover/faults/pressure/traced_fault.hpp>
#include <machine-failover/faults/process/process_faults.hpp>
#include <machine-failover/host/signals.hpp>

namespace failover {
namespace {

// The pause of a whole container. Process 1 ignores a SIGSTOP from within, and a stopped process would stay
// so if the agent's container were killed, whereas the kernel lets a dead tracer's threads go.
class TracedPause final : public TracedFault {
public:
    Proof undo(Injection& injection) const override {
        Proof proof = TracedFault::undo(injection);
        // The tracer counts threads, and the pause has counted processes.
        proof.evidence.erase("contact");
        proof.evidence.erase("calls_affected");
        return proof;
    }

private:
    TraceRule rule(const Injection& /*injection*/) const override { return {.running = 0ms}; }

    Proof observe(Injection& injection) const override {
        Presence found;
        const auto all_stopped = [&] {
            found = injection.service().presence(injection.id());
            return std::ranges::all_of(found.processes, is_stopped);
        };
        const bool stopped = wait_for(all_stopped, 10s, {}, 2ms);
        if (found.processes.empty()) {
            return proof_of_absence(found);
        }
        return proof_if(stopped, {{"stopped", pids_of(found.processes)}, {"contact", found.processes.size()}},
                        "a thread did not stop");
    }
};

const TracedPause traced_pause;

}  // namespace

std::string PauseProcess::obstacle(const Host& host, const HostService* service) const {
    return service->is_whole_container() ? traced_pause.obstacle(host, service) : service->signal_obstacle();
}

Json PauseProcess::plan(const Injection& injection) const {
    injection.service().require_expected(injection.id());
    return injection.service().is_whole_container() ? traced_pause.plan(injection) : Json::object();
}

Proof PauseProcess::apply(Injection& injection) const {
    return injection.record().contains("rule") ? traced_pause.apply(injection)
                                               : injection.service().pause(injection.id());
}

std::string PauseProcess::renew(const Injection& injection, Duration lease) const {
    return injection.record().contains("rule") ? traced_pause.renew(injection, lease) : "";
}

Proof PauseProcess::undo(Injection& injection) const {
    return injection.record().contains("rule") ? traced_pause.undo(injection)
                                               : injection.service().unpause(injection.id());
}

}  // namespace failover
