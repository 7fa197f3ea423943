if(FAILOVER_WITH_HADOOP)
  failover_library(hadoop USES failover_transport)
endif()
