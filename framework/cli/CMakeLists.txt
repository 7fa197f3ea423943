find_package(CLI11 REQUIRED)

failover_program(failover USES
  CLI11::CLI11
  failover_actions
  failover_policies
  failover_runner
  failover_own_words
  $<TARGET_NAME_IF_EXISTS:failover_etcd>
  $<TARGET_NAME_IF_EXISTS:failover_redis>
  $<TARGET_NAME_IF_EXISTS:failover_zookeeper>
  $<TARGET_NAME_IF_EXISTS:failover_chronos>
  $<TARGET_NAME_IF_EXISTS:failover_postgres>
  $<TARGET_NAME_IF_EXISTS:failover_hbase>
  $<TARGET_NAME_IF_EXISTS:failover_script>
  $<TARGET_NAME_IF_EXISTS:failover_shrink>
  failover_load
  failover_monitor
  failover_history
)
add_dependencies(failover machine-failover)

# `failover init` finds the examples at ../share/failover, built or installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/conf ${PROJECT_BINARY_DIR}/share/failover SYMBOLIC)
