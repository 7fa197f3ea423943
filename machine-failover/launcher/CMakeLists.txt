# Some systems keep the static C library in a package of its own. Without it there are no portable archives.
include(CheckLinkerFlag)
check_linker_flag(CXX -static FAILOVER_LINKS_STATICALLY)
if(FAILOVER_LINKS_STATICALLY AND NOT FAILOVER_SANITIZE)
  add_executable(launcher)
  failover_compile(launcher)
  target_link_options(launcher PRIVATE -static)
  set_target_properties(launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
