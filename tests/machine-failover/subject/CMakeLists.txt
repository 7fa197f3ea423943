foreach(name subject static_subject)
  add_executable(${name})
  failover_compile(${name} USES Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # A sanitizer neither links statically nor lets the clock shim load before it.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endforeach()
target_link_options(static_subject PRIVATE -static)
