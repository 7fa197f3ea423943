if(FAILOVER_WITH_ETCD AND FAILOVER_WITH_REDIS AND FAILOVER_WITH_ZOOKEEPER AND FAILOVER_WITH_CHRONOS AND FAILOVER_WITH_POSTGRES)
  failover_test(clients LABEL lab
    USES failover_etcd failover_redis failover_chronos failover_postgres failover_agent_client failover_load_testing)
endif()
