if(FAILOVER_WITH_HADOOP)
  failover_test(hadoop_labs LABEL extended TIMEOUT 900 USES failover_campaign_testing)
endif()
