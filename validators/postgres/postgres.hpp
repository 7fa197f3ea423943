// PostgreSQL with streaming replication, through libpq.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_postgres(Registry& registry);

// One file each.
std::unique_ptr<Client> make_postgres_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_postgres_checker(const Context& context);
ActionType promote_action();

}  // namespace failover
