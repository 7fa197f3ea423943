add_executable(planted EXCLUDE_FROM_ALL)
failover_compile(planted USES Threads::Threads)
set_target_properties(planted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# What `./dev test threads` builds, and so which unit tests it runs.
add_custom_target(threaded_parts)
add_dependencies(threaded_parts failover zoo_store test_campaign test_web test_workload)
