failover_library(campaign USES failover_core)
