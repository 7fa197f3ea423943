add_library(every_kind MODULE)
failover_compile(every_kind SOURCES plugin/every_kind.cpp USES failover_plugin)
target_compile_options(every_kind PRIVATE -O0)

failover_test(script LABEL lab USES failover_campaign_testing failover_fleet NEEDS every_kind)
target_compile_definitions(test_script PRIVATE EVERY_KIND_PLUGIN="$<TARGET_FILE:every_kind>")
