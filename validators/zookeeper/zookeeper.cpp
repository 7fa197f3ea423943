#include <failover/core/offers.hpp>
#include <failover/workload/workload.hpp>
#include <failover/zookeeper/zookeeper.hpp>

namespace failover {

ClientOptions zookeeper_options(const Settings& settings) {
    for (const char* const key : {"client.tls.ca", "client.tls.cert", "client.tls.key", "client.tls"}) {
        if (settings.given(key) && (key != std::string_view("client.tls") || settings.flag(key))) {
            settings.reject(key, "ZooKeeper's C client is built without TLS; give the service a plain port");
        }
    }
    ClientOptions options = ClientOptions::from(settings);
    if (options.user.empty() != options.password.empty()) {
        settings.reject("client.user", "ZooKeeper's digest login needs both a user and a password");
    }
    return options;
}

void register_zookeeper(Registry& registry) {
    const System zookeeper{
        .name = "zookeeper",
        .title = "ZooKeeper",
        .help = "ZooKeeper. It expects a service called zookeeper, with the client port.",
        .service = "zookeeper",
        .settings =
            {{"zookeeper.reads",
              SettingType::choice,
              "fenced",
              "What comes before a read during a task: a write, a sync, or nothing. The final read is "
              "always fenced.",
              {"fenced", "synced", "plain"}},
             {"zookeeper.root", SettingType::text, "/failover",
              "The znode below which the validators write. It is made if its parent exists."}},
        .client = make_zookeeper_client,
        .example = "zookeeper",
        .operations = {"delete", "cas"},
        .copies = Copies::all,
    };
    register_system(registry, zookeeper);
    registry.checkers.add(
        {"ZooKeeperClusterChecker",
         "Healthy when all servers serve under one leader, and a write through each succeeds.",
         {},
         make_zookeeper_checker});
    registry.providers.add(provider_of(
        "ZooKeeperActionProvider", "Kills, pauses, isolates and restarts ZooKeeper's leader or a follower.",
        [](const Context& context) {
            return leader_and_follower_offers(context.topology.service("zookeeper"));
        }));
}

}  // namespace failover
