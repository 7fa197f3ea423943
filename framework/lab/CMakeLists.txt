failover_library(lab USES failover_hosts)
