failover_library(script USES failover_workload)
