if(FAILOVER_WITH_HADOOP)
  failover_library(hadoop USES failover_transport)
  target_compile_definitions(failover_hadoop INTERFACE FAILOVER_WITH_HADOOP)
endif()
