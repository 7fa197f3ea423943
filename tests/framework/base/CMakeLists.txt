failover_test(base LABEL unit)
