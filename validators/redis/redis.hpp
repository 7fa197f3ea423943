// Redis: with Sentinel when the cluster has a `sentinel` service, and otherwise standalone.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_redis(Registry& registry);

// One file each.
std::unique_ptr<Client> make_redis_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_redis_checker(const Context& context);

}  // namespace failover
