if(TARGET failover_redis)
  failover_test(redis_cluster LABEL lab
    USES failover_campaign failover_campaign_testing failover_redis failover_load_testing)
endif()
