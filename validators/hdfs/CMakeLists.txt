if(FAILOVER_WITH_HADOOP)
  failover_system(hdfs HOLDS failover_hadoop)
endif()
