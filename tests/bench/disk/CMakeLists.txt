failover_bench(disk USES failover_testbed)
