file(GLOB sources CONFIGURE_DEPENDS *.cpp)
failover_library(fuzz_framework SOURCES ${sources} ../../validators/history/brute_force.cpp
  USES failover_campaign failover_fuzz failover_history failover_load_engine failover_models)
target_compile_options(failover_fuzz_framework PRIVATE -O0)
