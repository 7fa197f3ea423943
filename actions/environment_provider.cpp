// EnvironmentActionProvider.
#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>
#include <failover/core/offers.hpp>
#include <machine-failover/protocol/catalog.hpp>

namespace failover {
namespace {

// A destructive fault is offered only if safety.allow names it, even in a lab: few systems promise to survive
// them all, so a failure would say little.
Offers environment_offers(const Context& context) {
    const std::vector<Service>& services = context.topology.services;
    Offers offers;
    for (const FaultType& fault : fault_types()) {
        if (fault.family == "process" ||
            (fault.destructive && !contains(context.settings.list("safety.allow"), fault.name))) {
            continue;
        }
        if (fault.service != ServiceUse::required && !takes_port(fault)) {
            offers.push_back(offer_of(fault.name, "", "random"));
            continue;
        }
        for (const Service& service : services) {
            if (service.port != 0 || !takes_port(fault)) {
                offers.push_back(
                    offer_of(fault.name, service.name, "random", 1.0 / static_cast<double>(services.size())));
            }
        }
    }
    return offers;
}

}  // namespace

Component<ActionProvider> environment_action_provider() {
    return provider_of("EnvironmentActionProvider",
                       "Offers every network, CPU, memory, disk and machine fault that the agents can apply.",
                       environment_offers);
}

}  // namespace failover
