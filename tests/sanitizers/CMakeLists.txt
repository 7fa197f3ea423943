add_executable(planted EXCLUDE_FROM_ALL)
failover_compile(planted USES Threads::Threads)
set_target_properties(planted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
