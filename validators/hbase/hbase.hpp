// HBase, through its REST gateway, its servers' /jmx pages and, for region operations, its Java client.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

class TableAdmin;

void register_hbase(Registry& registry);

// One file each. They share the admin, since its JVM takes seconds to start.
std::unique_ptr<Client> make_hbase_client(const Context& context, const std::string& node);
std::unique_ptr<ClusterChecker> make_hbase_checker(const Context& context, std::shared_ptr<TableAdmin> admin);
std::vector<ActionType> table_operations(const std::shared_ptr<TableAdmin>& admin);

}  // namespace failover
