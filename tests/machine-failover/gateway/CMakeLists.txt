failover_test(gateway LABEL lab USES failover_fleet)
