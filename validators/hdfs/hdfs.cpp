#include <failover/core/offers.hpp>
#include <failover/hadoop/installation.hpp>
#include <failover/hdfs/hdfs.hpp>
#include <failover/workload/workload.hpp>

namespace failover {
namespace {

Offers hdfs_offers(const Context& context) {
    const std::vector<Service>& services = context.topology.services;
    const Service* const namenodes = find_named(services, "namenode");
    const bool has_standby = namenodes != nullptr && namenodes->nodes.size() > 1;
    Offers offers;
    for (const char* const type : {"RestartProcess", "KillProcess", "Partition"}) {
        if (namenodes != nullptr) {
            offers.push_back(offer_of(type, "namenode", "role:active", 2));
        }
        if (has_standby) {
            offers.push_back(offer_of(type, "namenode", "role:standby"));
        }
        for (const char* const service : {"datanode", "journalnode"}) {
            if (find_named(services, service) != nullptr) {
                offers.push_back(offer_of(type, service, "random"));
            }
        }
    }
    return offers;
}

}  // namespace

void register_hdfs(Registry& registry) {
    const System hdfs{
        .name = "hdfs",
        .title = "Hdfs",
        .help =
            "HDFS 3, through WebHDFS. It expects services called namenode, datanode and journalnode, each "
            "with its HTTP port, or finds the NameNodes through hadoop.conf.dir.",
        .service = "namenode",
        .settings = hadoop_settings(),
        .promise = "durable",
        .client = make_hdfs_client,
        .example = "hdfs",
    };
    register_system(registry, hdfs);
    registry.checkers.add({"HdfsClusterChecker",
                           "Healthy with one active NameNode, none in safe mode, every DataNode live, every "
                           "JournalNode in step, and no block missing, corrupt or being copied.",
                           {},
                           make_hdfs_checker});
    registry.providers.add(provider_of(
        "HdfsActionProvider",
        "Restarts, kills or isolates the active or standby NameNode, a DataNode or a JournalNode.",
        hdfs_offers));
}

}  // namespace failover
