#include <thread>

#include <machine-failover/faults/pressure/pressure.hpp>
#include <machine-failover/faults/resource/faults.hpp>

namespace failover {
namespace {

std::int64_t cpu_ms_of(const ProcessId& process) {
    const ProcessUsage usage = usage_of({process});
    return usage.cpu_user_ms + usage.cpu_system_ms;
}

class CpuBurn : public Fault {
public:
    Proof apply(Injection& injection) const override {
        const Json workers = injection.start_helper();
        const ProcessId burner = helper_of(injection);
        const Instant start = Clock::now();
        const std::int64_t before = cpu_ms_of(burner);
        const bool burns = wait_for([&] { return cpu_ms_of(burner) - before >= 50; }, 5s);
        return proof_if(burns,
                        {{"workers", workers},
                         {"cpu_ms", cpu_ms_of(burner) - before},
                         {"elapsed_ms", since(start).count()}},
                        "the workers got almost no processor time");
    }

    Proof undo(Injection& injection) const override { return helpers_ended(injection); }

    void run_helper(Injection& injection, Helper& helper) const override {
        const Settings& params = injection.params();
        std::vector<std::jthread> workers(params.given("workers") ? params.integer("workers")
                                                                  : std::thread::hardware_concurrency());
        for (std::jthread& worker : workers) {
            worker = std::jthread([&](const std::stop_token& abandoned) {
                while (!helper.stop.stop_requested() && !abandoned.stop_requested()) {
                }
            });
        }
        helper.ready(workers.size());
        for (std::jthread& worker : workers) {
            worker.join();
        }
        save_totals(injection, {{"cpu_ms", cpu_ms_of(helper_of(injection))}});
    }
};

}  // namespace

std::shared_ptr<const Fault> cpu_burn() {
    return std::make_shared<CpuBurn>();
}

}  // namespace failover
