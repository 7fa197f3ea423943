#include <failover/core/offers.hpp>
#include <failover/hadoop/installation.hpp>
#include <failover/hbase/admin.hpp>
#include <failover/hbase/hbase.hpp>
#include <failover/workload/workload.hpp>

namespace failover {
namespace {

Declarations hbase_settings() {
    return {
        {"hbase.rest.url", SettingType::list, "",
         "The REST gateways, if the cluster has no service called rest."},
        {"hbase.table", SettingType::name, "failover",
         "The test's own table. It is made if it is missing; one that failover did not make is refused."},
        {"hbase.durability",
         SettingType::choice,
         "USE_DEFAULT",
         "How hbase.table uses the write-ahead log.",
         {"USE_DEFAULT", "SYNC_WAL", "FSYNC_WAL", "ASYNC_WAL", "SKIP_WAL"}},
        {"hbase.classpath.command", SettingType::command, "hbase classpath",
         "A command that prints the class path of HBase's client. Region operations need that, and a JDK."},
    };
}

Offers hbase_offers(const Context& context) {
    Offers offers;
    for (const char* const type : {"RestartProcess", "KillProcess"}) {
        offers.push_back(offer_of(type, "master", "role:leader"));
        offers.push_back(offer_of(type, "regionserver", "random"));
        offers.push_back(offer_of(type, "regionserver", "role:meta"));
    }
    if (const std::size_t count = context.topology.service("regionserver").nodes.size(); count > 2) {
        offers.push_back(
            offer_of("RestartProcess", "regionserver", count < 5 ? "random,random" : "minority"));
    }
    offers.push_back(offer_of("RollingRestart", "regionserver", "all"));
    for (const ActionType& operation : table_operations(nullptr)) {
        offers.push_back(offer_of(operation.name, "regionserver", "random", 0.5));
    }
    return offers;
}

}  // namespace

void register_hbase(Registry& registry) {
    const System hbase{
        .name = "hbase",
        .title = "HBase",
        .help =
            "HBase 2.6, through its REST gateway. It expects services called master, regionserver and rest, "
            "each with its HTTP port, and checks HDFS too if there is one called namenode.",
        .service = "master",
        .settings = hadoop_settings() + hbase_settings(),
        .client = make_hbase_client,
        .example = "hbase",
        .operations = {"delete", "cas"},
        // One RegionServer serves each row, whichever gateway is asked.
        .copies = Copies::none,
    };
    register_system(registry, hbase);
    const auto admin = std::make_shared<TableAdmin>();
    registry.checkers.add({"HBaseClusterChecker",
                           "Healthy with an active master, every RegionServer back, no region in transition, "
                           "and a write and a read in every region of the test's table.",
                           {},
                           [admin](const Context& context) { return make_hbase_checker(context, admin); }});
    for (ActionType& operation : table_operations(admin)) {
        registry.actions.add(std::move(operation));
    }
    registry.providers.add(
        provider_of("HBaseActionProvider",
                    "Restarts or kills the active master, a RegionServer or the one that holds hbase:meta, "
                    "restarts a batch "
                    "or all in a roll, and changes the regions and the schema of the test's table.",
                    hbase_offers));
}

}  // namespace failover
