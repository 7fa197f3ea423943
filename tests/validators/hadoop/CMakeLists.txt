if(FAILOVER_WITH_HADOOP)
  failover_test(hadoop LABEL unit USES failover_hbase failover_campaign_testing)
endif()
