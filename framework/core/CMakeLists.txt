failover_library(core PUBLIC_HEADERS USES failover_base)
