failover_library(store USES failover_page)
