// ZooKeeper, through its C client.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_zookeeper(Registry& registry);

// The client.* keys. Throws InputError for those that ZooKeeper's C client cannot honour.
ClientOptions zookeeper_options(const Settings& settings);

// The error of a client whose server has lost the root znode, which the leader still has.
constexpr const char* zookeeper_lacks_root = "it lacks the znode zookeeper.root, which the leader has";

// One file each.
std::unique_ptr<Client> make_zookeeper_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_zookeeper_checker(const Context& context);

}  // namespace failover
