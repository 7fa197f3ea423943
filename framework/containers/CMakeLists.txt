file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
failover_library(containers SOURCES ${sources} USES failover_hosts)
