#include <failover/chronos/chronos.hpp>
#include <failover/core/offers.hpp>
#include <failover/workload/workload.hpp>

namespace failover {
namespace {

// A backup is stopped and not killed. Its supervisor would bring it back while its old znode still stands,
// and Chronos does not list itself again when that expires.
Offers chronos_offers(const Context& context) {
    const bool has_backup = context.topology.service("chronos").nodes.size() > 1;
    const bool has_follower = context.topology.service("zookeeper").nodes.size() > 1;
    Offers offers{offer_of("StopProcess", "chronos", "role:leader", 2)};
    for (const std::string type : {"KillProcess", "PauseProcess", "Partition"}) {
        offers.push_back(offer_of(type, "chronos", "role:leader", 3));
        offers.push_back(offer_of(type, "zookeeper", "role:leader"));
        if (has_backup) {
            offers.push_back(
                offer_of(type == "KillProcess" ? "StopProcess" : type, "chronos", "role:follower"));
        }
        if (has_follower) {
            offers.push_back(offer_of(type, "zookeeper", "role:follower"));
        }
    }
    return offers;
}

}  // namespace

void register_chronos(Registry& registry) {
    const System chronos{
        .name = "chronos",
        .title = "Chronos",
        .help = "Chronos, the timestamp server. It expects services called chronos and zookeeper.",
        .service = "chronos",
        .settings = {{"chronos.cluster", SettingType::name, "default-cluster",
                      "The servers' clusterName: their znodes are below /chronos/NAME."}},
        .model = "monotonic",
        .client = make_chronos_client,
        .example = "chronos",
    };
    register_system(registry, chronos);
    registry.checkers.add({"ChronosClusterChecker",
                           "Healthy when ZooKeeper is, its master gives a timestamp, and every other server "
                           "is listed as a backup.",
                           {},
                           make_chronos_checker});
    registry.providers.add(provider_of(
        "ChronosActionProvider",
        "Kills, pauses and isolates a Chronos server or one of its ZooKeeper servers.", chronos_offers));
}

}  // namespace failover
