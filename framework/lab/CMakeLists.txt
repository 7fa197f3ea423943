failover_library(lab USES failover_config failover_hosts)
