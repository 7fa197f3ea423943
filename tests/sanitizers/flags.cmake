# FAILOVER_SANITIZE builds everything with Clang's sanitizers. Nothing is optimised, since compiling would then take
# far longer than the tests do.

# libstdc++ 12 calls a function that it has itself deprecated, and Clang blames the caller.
add_compile_options(-O0 -g1 -fsanitize=${FAILOVER_SANITIZE} -fno-sanitize-recover=all -Wno-deprecated-declarations)
add_link_options(-fsanitize=${FAILOVER_SANITIZE})

if(FAILOVER_SANITIZE MATCHES address)
  # An index past size() but within the allocation is invisible to AddressSanitizer.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(
    # The same checks as calls, which compile faster.
    -fsanitize-address-outline-instrumentation
    -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unchecked.txt
    # What guides the fuzzers, so that they need no build of their own.
    -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endif()

file(CONFIGURE OUTPUT sanitized_headers.cpp CONTENT "")
add_library(sanitized_headers OBJECT ${PROJECT_BINARY_DIR}/sanitized_headers.cpp)
target_precompile_headers(sanitized_headers PRIVATE ${PROJECT_SOURCE_DIR}/tests/precompiled/libraries.hpp)
target_compile_definitions(sanitized_headers PRIVATE FMT_SHARED)
# Without a timestamp it comes out the same each time, so ccache still finds what was compiled with it. It names
# this checkout's paths, so it must not itself come from the cache.
target_compile_options(sanitized_headers PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
set_target_properties(sanitized_headers PROPERTIES CXX_COMPILER_LAUNCHER "")
