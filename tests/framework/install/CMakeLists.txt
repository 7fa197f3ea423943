failover_test(install LABEL lab USES failover_campaign_testing NEEDS all_programs archives)

# The test builds the example plugin as a user would. This target is there for the linters.
add_library(example_plugin MODULE EXCLUDE_FROM_ALL)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/conf/plugin/*.cpp)
failover_compile(example_plugin SOURCES ${sources} USES failover_plugin)
target_compile_options(example_plugin PRIVATE -O0)
