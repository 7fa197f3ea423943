failover_test(load_servers USES failover_load_testing LABEL lab NEEDS failover)
