# Built where the agent looks for it, both here and once installed: ../lib/failover, counted from bin/.
add_library(failover-clock MODULE)
failover_compile(failover-clock)
set_target_properties(failover-clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/failover)
# It is loaded into other people's programs, so it brings no sanitizer and no C++ runtime with it.
target_compile_options(failover-clock PRIVATE -O2 -fno-exceptions -fno-sanitize=all)
target_link_options(failover-clock PRIVATE -fno-sanitize=all LINKER:--as-needed)
# Before glibc 2.34, dlsym is in libdl.
target_link_libraries(failover-clock PRIVATE -Wl,--push-state,--no-as-needed,-l:libdl.so.2,--pop-state)
add_dependencies(all_programs failover-clock)
install(TARGETS failover-clock DESTINATION lib/failover)
