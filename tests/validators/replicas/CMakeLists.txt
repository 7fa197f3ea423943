failover_test(replicas LABEL unit USES failover_workload)
