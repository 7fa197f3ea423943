#include <machine-failover/faults/pressure/traced_fault.hpp>
#include <machine-failover/faults/resource/family.hpp>
#include <machine-failover/faults/resource/faults.hpp>
#include <machine-failover/faults/resource/service_clock.hpp>

namespace failover {

Family resource_family() {
    return {
        .faults = {{"CpuBurn", cpu_burn()},
                   {"CpuThrottle", cpu_throttle()},
                   {"MemoryPressure", memory_pressure()},
                   {"ExhaustFileDescriptors", exhaust_file_descriptors()},
                   {"ClockSkew", clock_skew()}},
        .outlasts_reboot = true,  // a clock's offset is in a file
        .service_attributes = ServiceClock::attributes(),
        .commands = {trace_command()},
        .prepare =
            [](const Host& host) {
                for (const HostService* service : host.services()) {
                    ServiceClock(host, *service).create();
                }
            },
        .before_start = [](const Host& host, const HostService& service,
                           Environment& environment) { ServiceClock(host, service).preload(environment); }};
}

}  // namespace failover
