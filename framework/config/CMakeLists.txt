failover_library(config USES failover_base)
