find_package(pugixml REQUIRED)

failover_library(shrink USES failover_policies)
target_link_libraries(failover_shrink PRIVATE pugixml::pugixml)
