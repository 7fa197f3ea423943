failover_library(store USES failover_alert failover_page)
