#include <machine-failover/protocol/catalog.hpp>

namespace failover {

FaultTypes machine_fault_types() {
    return {
        {.name = "Reboot",
         .fault_class = FaultClass::one_shot,
         .help = "Restarts the node; only the services that start at boot come back.",
         .destructive = true,
         .parameters = {{.name = "downtime",
                         .type = SettingType::duration,
                         .fallback = "1s",
                         .help = "How long a lab node's services stay down. A real host takes its own time.",
                         .max = 60'000}},
         .contact = {"processes", "check that a service runs on the node when the action begins"},
         .disables = always_disables},
    };
}

}  // namespace failover
