find_package(simdjson REQUIRED)

failover_library(history USES failover_base)
target_link_libraries(failover_history PRIVATE simdjson::simdjson)
