// Chronos, a timestamp server that speaks Thrift and elects its master through ZooKeeper.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_chronos(Registry& registry);

// One file each.
std::unique_ptr<Client> make_chronos_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_chronos_checker(const Context& context);

}  // namespace failover
