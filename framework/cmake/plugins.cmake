# What a plugin builds against. It links nothing of failover's: the program that loads it has every symbol.
include(CMakePackageConfigHelpers)

# Two builds with one version number may still differ in their headers, so those count too.
get_property(headers GLOBAL PROPERTY FAILOVER_PUBLIC_HEADERS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(digest "")
foreach(header IN LISTS headers)
  file(SHA256 ${header} one)
  string(SHA256 digest "${digest}${one}")
endforeach()
string(SUBSTRING ${digest} 0 8 digest)
set(plugin_version ${PROJECT_VERSION}+${digest})

set_target_properties(failover PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(failover_runner PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(failover_runner PRIVATE FAILOVER_PLUGIN_VERSION="${plugin_version}")
# The tests' counterpart of the installed failover::plugin.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(failover_plugin INTERFACE)
target_link_libraries(failover_plugin INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(failover_plugin INTERFACE FAILOVER_PLUGIN_VERSION="${plugin_version}")

set(destination lib/cmake/failover)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/failoverConfig.cmake.in failoverConfig.cmake
  INSTALL_DESTINATION ${destination} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(failoverConfigVersion.cmake COMPATIBILITY ExactVersion)
install(FILES ${PROJECT_BINARY_DIR}/failoverConfig.cmake ${PROJECT_BINARY_DIR}/failoverConfigVersion.cmake
  DESTINATION ${destination})
