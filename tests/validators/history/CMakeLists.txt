failover_test(history LABEL unit USES failover_history)
