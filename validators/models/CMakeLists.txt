find_package(simdjson REQUIRED)

failover_library(models USES failover_core failover_history)
target_link_libraries(failover_models PRIVATE simdjson::simdjson)
