#include <failover/core/offers.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/workload/workload.hpp>

namespace failover {

void register_etcd(Registry& registry) {
    const System etcd{
        .name = "etcd",
        .title = "Etcd",
        .help = "etcd 3.4 or later. It expects a service called etcd, with the client port.",
        .service = "etcd",
        .settings = {{"etcd.reads",
                      SettingType::choice,
                      "linearizable",
                      "How clients read during a task. The final read is always linearizable.",
                      {"linearizable", "serializable"}}},
        .client = make_etcd_client,
        .example = "etcd",
        .operations = {"delete", "cas", "txn", "open", "transfer", "balances", "change", "listen", "lease"},
        .copies = Copies::all,
    };
    register_system(registry, etcd);
    registry.checkers.add(
        {"EtcdClusterChecker",
         "Healthy when all members follow one leader, have no alarm, and answer a linearizable read.",
         {},
         make_etcd_checker});
    registry.providers.add(provider_of(
        "EtcdActionProvider", "Kills, pauses, isolates and restarts etcd's leader or a follower.",
        [](const Context& context) { return leader_and_follower_offers(context.topology.service("etcd")); }));
    registry.actions.add(compact_action());
    registry.actions.add(defragment_action());
}

}  // namespace failover
