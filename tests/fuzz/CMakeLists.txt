failover_library(fuzz USES failover_base)
target_compile_options(failover_fuzz PRIVATE -O0)
