failover_bench(store USES failover_store)
