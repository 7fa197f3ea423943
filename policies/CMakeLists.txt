failover_library(policies USES failover_record)
