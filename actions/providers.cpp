// The providers whose offers follow from the cluster alone.
#include <failover/actions/actions.hpp>
#include <failover/core/offers.hpp>
#include <failover/protocol/catalog.hpp>

namespace failover {
namespace {

Offers etcd_offers(const Context& context) {
    return leader_and_follower_offers(context.topology.service("etcd"));
}

// A paused Sentinel refuses to fail over for the next 30 s, which would be blamed on the next task.
Offers redis_offers(const Context& context) {
    Offers offers = leader_and_follower_offers(context.topology.service("redis"));
    if (find_named(context.topology.services, "sentinel") != nullptr) {
        offers.push_back(offer_of("KillProcess", "sentinel", "random"));
    }
    return offers;
}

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
        if (fault.service != ServiceUse::required && fault.name != "BlockPort") {
            offers.push_back(offer_of(fault.name, "", "random"));
            continue;
        }
        for (const Service& service : services) {
            if (service.port != 0 || fault.name != "BlockPort") {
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

Component<ActionProvider> etcd_action_provider() {
    return provider_of("EtcdActionProvider",
                       "Kills, pauses, isolates and restarts etcd's leader or a follower.", etcd_offers);
}

Component<ActionProvider> redis_action_provider() {
    return provider_of("RedisActionProvider",
                       "Kills, pauses, isolates and restarts the master or a replica, and kills a Sentinel.",
                       redis_offers);
}

}  // namespace failover
