failover_library(protocol USES failover_base)
