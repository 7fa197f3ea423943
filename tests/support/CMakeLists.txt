failover_library(testing USES failover_base GTest::gmock)
target_compile_options(failover_testing PRIVATE -O0)
target_compile_definitions(failover_testing PRIVATE
  FAILOVER_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FAILOVER_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
