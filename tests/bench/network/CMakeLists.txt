failover_bench(network USES failover_wire)
