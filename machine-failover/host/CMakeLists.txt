failover_library(host USES failover_protocol)
