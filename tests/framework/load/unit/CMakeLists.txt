failover_test(load LABEL unit USES failover_load)
