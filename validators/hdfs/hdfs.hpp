// HDFS, through WebHDFS and its servers' /jmx pages.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_hdfs(Registry& registry);

// One file each.
std::unique_ptr<Client> make_hdfs_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_hdfs_checker(const Context& context);

}  // namespace failover
