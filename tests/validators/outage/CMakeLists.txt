if(FAILOVER_WITH_REDIS)
  failover_test(outage LABEL lab USES failover_base NEEDS failover machine-failover)
endif()
