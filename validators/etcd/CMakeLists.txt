if(FAILOVER_WITH_ETCD)
  failover_system(etcd)
endif()
