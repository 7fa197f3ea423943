# The portable archives. Every full build has the agent's, because a campaign copies it to hosts.
if(NOT TARGET launcher)
  add_custom_target(agent_archive)
  add_custom_target(archives COMMAND ${CMAKE_COMMAND} -E echo "no portable archives: this build is sanitized, or lacks a static C library" VERBATIM)
  return()
endif()
set(script ${CMAKE_CURRENT_LIST_DIR}/package/archive.sh)
set(suffix ${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}.tar.gz)
set(agent_archive ${PROJECT_BINARY_DIR}/lib/failover/machine-failover-${suffix})
set(install [["$CMAKE" --install "$BUILD" --prefix "$tree"]])
set(make ${CMAKE_COMMAND} -E env CMAKE=${CMAKE_COMMAND} BUILD=${PROJECT_BINARY_DIR} bash ${script} $<TARGET_FILE:launcher>)

add_custom_command(OUTPUT ${agent_archive}
  COMMAND ${make} ${agent_archive} "${install} --component machine-failover"
  DEPENDS ${script} launcher machine-failover machine-failover-manual failover-clock VERBATIM)
add_custom_target(agent_archive ALL DEPENDS ${agent_archive})
add_dependencies(all_programs agent_archive)
install(FILES ${agent_archive} DESTINATION lib/failover COMPONENT failover)

get_property(systems GLOBAL PROPERTY FAILOVER_SYSTEMS)
list(TRANSFORM systems REPLACE ".+" "$<$<TARGET_EXISTS:system_\\0>:${PROJECT_BINARY_DIR}/systems/libsystem_\\0.so>")
add_custom_target(archives
  COMMAND ${make} ${PROJECT_BINARY_DIR}/package/failover-${suffix} "${install}" "${systems}"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${agent_archive} ${PROJECT_BINARY_DIR}/package
  COMMAND_EXPAND_LISTS VERBATIM)
add_dependencies(archives all_programs)
