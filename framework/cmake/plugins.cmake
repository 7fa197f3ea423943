# What a plugin builds against. It links nothing of failover's: the program that loads it has every symbol.
include(CMakePackageConfigHelpers)

# The first list is the interface, which plugin_entry.hpp numbers. The second keeps the sources of plugins for
# earlier releases compiling. No other header is installed.
foreach(list IN ITEMS plugin-interface.txt released-headers.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${list})
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/${list} headers)
  foreach(header IN LISTS headers)
    string(REGEX MATCH "([^/]+)/[^/]+$" included ${header})
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/failover/${CMAKE_MATCH_1})
  endforeach()
endforeach()

# The tests' counterpart of the installed failover::plugin.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(failover_plugin INTERFACE)
target_link_libraries(failover_plugin INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

set(destination lib/cmake/failover)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/failoverConfig.cmake.in failoverConfig.cmake
  INSTALL_DESTINATION ${destination} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(failoverConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/failoverConfig.cmake ${PROJECT_BINARY_DIR}/failoverConfigVersion.cmake
  DESTINATION ${destination})
