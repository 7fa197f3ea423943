#include <failover/workload/external_validator.hpp>
#include <failover/workload/live_validator.hpp>
#include <failover/workload/workload.hpp>

namespace failover {

void register_system(Registry& registry, const System& system) {
    const Declarations settings = workload::Options::declarations();
    registry.systems.add(system);
    registry.validators.add({
        .name = system.title + "DataValidator",
        .help =
            "Reads and writes " + system.title + " during each task, and judges its data and its outages.",
        .settings = settings,
        .make = [system](const Context& context) { return workload::make_live_validator(context, system); },
    });
    registry.tools.add({
        .name = system.title + "ExternalDataValidator",
        .help =
            "Reads and writes " + system.title + " for the whole campaign, and checks that old data lasts.",
        .settings = settings,
        .make =
            [system](const Context& context) { return workload::make_external_validator(context, system); },
    });
}

}  // namespace failover
