// etcd, through the JSON gateway of its v3 API.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_etcd(Registry& registry);

// One file each.
std::unique_ptr<Client> make_etcd_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_etcd_checker(const Context& context);
// In maintenance.cpp.
ActionType compact_action();
ActionType defragment_action();

}  // namespace failover
