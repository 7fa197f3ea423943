#include <machine-failover/protocol/catalog.hpp>

namespace failover {

FaultTypes resource_fault_types() {
    const Setting workers{.name = "workers",
                          .type = SettingType::integer,
                          .help = "How many threads spin. By default one for each processor.",
                          .min = 1,
                          .max = 1024};
    const Setting running{.name = "percent",
                          .type = SettingType::integer,
                          .fallback = "20",
                          .help = "The share of every 100 ms in which the service may run.",
                          .min = 1,
                          .max = 90};
    const Setting size{.name = "size",
                       .type = SettingType::bytes,
                       .fallback = "256m",
                       .help = "How much is taken. A tenth of the host's memory always stays available.",
                       .min = 1 << 20,
                       .max = 1LL << 40};
    const Setting spare{.name = "spare",
                        .type = SettingType::integer,
                        .fallback = "0",
                        .help = "How many more descriptors each process may still open.",
                        .max = 1000};
    const Setting offset{.name = "offset",
                         .type = SettingType::duration,
                         .fallback = "5m",
                         .help = "How far the clock jumps.",
                         .min = 1,
                         .max = 365 * 86'400'000.0};
    const Setting direction{.name = "direction",
                            .type = SettingType::choice,
                            .fallback = "forward",
                            .help = "Which way it jumps.",
                            .choices = {"forward", "backward"}};
    return {
        {.name = "CpuBurn", .help = "Keeps a node's processors busy.", .parameters = {workers}},
        {.name = "CpuThrottle",
         .help = "Lets a service run for only a share of the time.",
         .service = ServiceUse::required,
         .parameters = {running},
         .contact = {"threads", "check that the service runs during the action"}},
        {.name = "MemoryPressure",
         .help = "Takes memory on a node and keeps it in use.",
         .parameters = {size},
         .may_end_service = true},
        {.name = "ExhaustFileDescriptors",
         .help = "Leaves a service no descriptors for new files or connections.",
         .service = ServiceUse::required,
         .parameters = {spare},
         .contact = {"processes", "check that the service runs when the action begins"},
         .may_end_service = true},
        {.name = "ClockSkew",
         .help = "Shifts the wall clock that a service sees. The host's clock stays as it is.",
         .service = ServiceUse::required,
         .parameters = {offset, direction},
         .contact = {"services", "check that the service runs, and reads the wall clock, during the action"}},
    };
}

}  // namespace failover
