failover_bench(history USES failover_history)
