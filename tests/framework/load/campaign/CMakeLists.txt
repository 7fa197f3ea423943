failover_test(load_campaign LABEL lab NEEDS failover machine-failover USES failover_load_testing)
