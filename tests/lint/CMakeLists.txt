add_library(tidy_plugin MODULE EXCLUDE_FROM_ALL)
failover_compile(tidy_plugin)
target_include_directories(tidy_plugin SYSTEM PRIVATE /usr/lib/llvm-19/include)
target_compile_options(tidy_plugin PRIVATE -O0)
