failover_test(monitor LABEL unit USES failover_monitor)
