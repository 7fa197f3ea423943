failover_test(network LABEL lab USES failover_wire)
