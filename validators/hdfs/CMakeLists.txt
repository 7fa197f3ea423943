if(FAILOVER_WITH_HADOOP)
  failover_library(hdfs USES failover_hadoop failover_workload)
endif()
