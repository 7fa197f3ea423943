failover_library(ssh USES failover_protocol)
