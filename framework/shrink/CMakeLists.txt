find_package(pugixml REQUIRED)

failover_library(shrink USES failover_policies failover_run)
target_link_libraries(failover_shrink PRIVATE pugixml::pugixml)
