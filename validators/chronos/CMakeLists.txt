if(FAILOVER_WITH_CHRONOS AND FAILOVER_WITH_ZOOKEEPER)
  find_library(THRIFT_LIBRARY thrift)
  find_library(ZOOKEEPER_LIBRARY zookeeper_mt)
  failover_system(chronos PACKAGES libthrift-0.17.0 libzookeeper-mt2 HOLDS failover_zookeeper
    LIBRARIES ${THRIFT_LIBRARY} ${ZOOKEEPER_LIBRARY})
endif()

if(TARGET failover_chronos)
  file(GLOB stand_in_sources CONFIGURE_DEPENDS stand-in/*.cpp)
  failover_program(chronos-stand-in SOURCES ${stand_in_sources} USES failover_zookeeper ${THRIFT_LIBRARY})
  add_dependencies(system_chronos chronos-stand-in)
endif()
