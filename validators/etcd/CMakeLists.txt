if(FAILOVER_WITH_ETCD)
  failover_library(etcd USES failover_transport failover_workload)
  target_compile_definitions(failover_etcd INTERFACE FAILOVER_WITH_ETCD)
endif()
