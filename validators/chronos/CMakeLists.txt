if(FAILOVER_WITH_CHRONOS AND FAILOVER_WITH_ZOOKEEPER)
  pkg_check_modules(thrift REQUIRED IMPORTED_TARGET thrift)
  failover_library(chronos USES failover_zookeeper)
  target_link_libraries(failover_chronos PRIVATE PkgConfig::thrift)
  target_compile_definitions(failover_chronos INTERFACE FAILOVER_WITH_CHRONOS)

  file(GLOB stand_in_sources CONFIGURE_DEPENDS stand-in/*.cpp)
  failover_program(chronos-stand-in SOURCES ${stand_in_sources} USES failover_zookeeper PkgConfig::thrift)
endif()
