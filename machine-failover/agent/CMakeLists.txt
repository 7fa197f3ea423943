failover_library(agent USES failover_host)
