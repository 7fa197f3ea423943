#include <failover/pressure/pressure.hpp>
#include <failover/pressure/traced_fault.hpp>
#include <failover/resource_faults/faults.hpp>

namespace failover {
namespace {

// The tracer holds the threads and sends no signal, so a throttle cannot undo a pause.
class CpuThrottle : public TracedFault {
public:
    Json plan(const Injection& injection) const override {
        injection.service().require_running();
        return TracedFault::plan(injection);
    }

private:
    TraceRule rule(const Injection& injection) const override {
        return {.running = throttle_period * injection.params().integer("percent") / 100};
    }

    Proof observe(Injection& injection) const override {
        const Processes processes = injection.service().processes();
        const Instant start = Clock::now();
        int samples = 0;
        int held = 0;
        const auto seen_held = [&] {
            ++samples;
            held += !processes.empty() && is_stopped(processes[0]) ? 1 : 0;
            return since(start) >= throttle_period && held > 1;
        };
        const bool seen = wait_for(seen_held, 3s, {}, 2ms);
        return proof_if(seen, {{"samples", samples}, {"held_percent", 100 * held / samples}},
                        "the service was never seen held");
    }
};

}  // namespace

std::shared_ptr<const Fault> cpu_throttle() {
    return std::make_shared<CpuThrottle>();
}

}  // namespace failover
