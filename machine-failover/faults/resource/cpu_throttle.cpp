#include <machine-failover/faults/pressure/pressure.hpp>
#include <machine-failover/faults/pressure/traced_fault.hpp>
#include <machine-failover/faults/resource/faults.hpp>

namespace failover {
namespace {

// The tracer holds the threads and sends no signal, so a throttle cannot undo a pause.
class CpuThrottle : public TracedFault {
public:
    Json plan(const Injection& injection) const override {
        injection.service().require_expected(injection.id());
        return TracedFault::plan(injection);
    }

private:
    TraceRule rule(const Injection& injection) const override {
        return {.running = throttle_period * injection.params().integer("percent") / 100};
    }

    Proof observe(Injection& injection) const override {
        Presence found;
        const Instant start = Clock::now();
        int samples = 0;
        int held = 0;
        const auto seen_held = [&] {
            // Another fault may restart the service meanwhile, and the tracer then follows the new process.
            if (found.processes.empty() || !is_alive(found.processes[0])) {
                found = injection.service().presence(injection.id());
            }
            if (found.processes.empty()) {
                return !found.ended_by.empty();
            }
            ++samples;
            held += is_stopped(found.processes[0]) ? 1 : 0;
            return since(start) >= throttle_period && held > 1;
        };
        const bool seen = wait_for(seen_held, 5s, {}, 2ms);
        if (found.processes.empty()) {
            return proof_of_absence(found);
        }
        return proof_if(seen, {{"samples", samples}, {"held_percent", 100 * held / samples}},
                        "the service was never seen held");
    }
};

}  // namespace

std::shared_ptr<const Fault> cpu_throttle() {
    return std::make_shared<CpuThrottle>();
}

}  // namespace failover
