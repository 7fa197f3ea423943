failover_test(workload LABEL unit USES failover_workload)
