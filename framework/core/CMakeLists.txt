failover_library(core USES failover_base)
