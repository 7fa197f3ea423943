failover_library(host USES failover_protocol)
target_link_libraries(failover_host PRIVATE SQLite::SQLite3)
