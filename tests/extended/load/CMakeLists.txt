failover_test(load_salt LABEL extended NEEDS failover USES failover_load_testing)
