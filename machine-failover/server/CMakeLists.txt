failover_library(agent_server USES failover_agent)
target_link_libraries(failover_agent_server PRIVATE PkgConfig::httplib OpenSSL::SSL)
