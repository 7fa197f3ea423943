pkg_check_modules(libssh2 REQUIRED IMPORTED_TARGET libssh2)

failover_library(gateway USES failover_agent_server failover_ssh)
target_link_libraries(failover_gateway PRIVATE PkgConfig::libssh2)
