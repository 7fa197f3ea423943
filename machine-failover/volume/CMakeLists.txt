failover_library(volume USES failover_base)
