failover_test(network_unit LABEL unit USES failover_network_faults)
