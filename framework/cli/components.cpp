#include <failover/actions/actions.hpp>
#include <failover/load/tool.hpp>
#include <failover/monitor/tool.hpp>
#include <failover/policies/policies.hpp>
#include <failover/runner/plugins.hpp>
#include <failover/script/script.hpp>
#ifdef FAILOVER_WITH_ETCD
#include <failover/etcd/etcd.hpp>
#endif
#ifdef FAILOVER_WITH_REDIS
#include <failover/redis/redis.hpp>
#endif
#ifdef FAILOVER_WITH_ZOOKEEPER
#include <failover/zookeeper/zookeeper.hpp>
#endif
#ifdef FAILOVER_WITH_CHRONOS
#include <failover/chronos/chronos.hpp>
#endif
#ifdef FAILOVER_WITH_POSTGRES
#include <failover/postgres/postgres.hpp>
#endif
#ifdef FAILOVER_WITH_HADOOP
#include <failover/hbase/hbase.hpp>
#include <failover/hdfs/hdfs.hpp>
#endif

#include "commands.hpp"

namespace failover {

Registry built_in_registry() {
    Registry registry;
    register_null_components(registry);
    register_actions(registry);
    register_policies(registry);
#ifdef FAILOVER_WITH_ETCD
    register_etcd(registry);
#endif
#ifdef FAILOVER_WITH_REDIS
    register_redis(registry);
#endif
#ifdef FAILOVER_WITH_ZOOKEEPER
    register_zookeeper(registry);
#endif
#ifdef FAILOVER_WITH_CHRONOS
    register_chronos(registry);
#endif
#ifdef FAILOVER_WITH_POSTGRES
    register_postgres(registry);
#endif
#ifdef FAILOVER_WITH_HADOOP
    register_hdfs(registry);
    register_hbase(registry);
#endif
    register_scripts(registry);
    register_load_tool(registry);
    register_monitor_tool(registry);
    return registry;
}

Registry registry_for(const fs::path& file, const Strings& overrides) {
    Registry registry = built_in_registry();
    load_plugins(registry, file.empty() ? Config::from_overrides(overrides) : Config::load(file, overrides));
    return registry;
}

}  // namespace failover
