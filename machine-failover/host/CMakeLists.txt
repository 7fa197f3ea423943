failover_library(host USES failover_protocol failover_tracer)
target_link_libraries(failover_host PRIVATE PkgConfig::httplib)
