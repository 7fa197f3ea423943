failover_library(transport PUBLIC_HEADERS USES failover_core)
target_link_libraries(failover_transport PRIVATE CURL::libcurl)
