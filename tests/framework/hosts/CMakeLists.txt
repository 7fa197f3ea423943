failover_test(hosts LABEL lab USES failover_fleet NEEDS failover agent_archive)
