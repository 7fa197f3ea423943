failover_library(report USES failover_record)
