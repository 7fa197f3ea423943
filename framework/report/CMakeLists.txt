failover_library(report USES failover_core)
