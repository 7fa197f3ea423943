failover_library(fleet USES failover_testbed)
target_compile_options(failover_fleet PRIVATE -O0)
