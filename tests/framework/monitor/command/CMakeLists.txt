failover_test(monitor_command USES failover_monitor LABEL lab NEEDS failover)
