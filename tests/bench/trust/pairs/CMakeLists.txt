failover_bench(pairs USES failover_kill_trials)
