failover_library(load_plan USES failover_base)
