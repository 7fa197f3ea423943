failover_library(transport USES failover_core)
target_link_libraries(failover_transport PRIVATE CURL::libcurl)
