failover_test(agent LABEL lab USES failover_testbed)
