failover_library(alert USES failover_report)
target_link_libraries(failover_alert PRIVATE CURL::libcurl)
