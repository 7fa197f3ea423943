# Precompiles libraries.hpp for clang-tidy. The sanitized builds' copy is made by ../sanitizers/flags.cmake.
set(header ${CMAKE_CURRENT_SOURCE_DIR}/libraries.hpp)

find_program(CLANG clang++-19)
add_custom_command(OUTPUT ${FAILOVER_TIDY_HEADERS}
  COMMAND ${CLANG} -std=c++20 -fPIC -DFMT_SHARED -fpch-instantiate-templates -x c++-header ${header}
          -o ${FAILOVER_TIDY_HEADERS} -MD -MF ${FAILOVER_TIDY_HEADERS}.d
  DEPENDS ${header} DEPFILE ${FAILOVER_TIDY_HEADERS}.d
  COMMENT "Precompiling headers for clang-tidy" VERBATIM)
add_custom_target(tidy_headers DEPENDS ${FAILOVER_TIDY_HEADERS})

# Only so that the header itself is linted.
file(CONFIGURE OUTPUT libraries.cpp CONTENT "#include \"${header}\"\n")
add_library(precompiled_libraries OBJECT EXCLUDE_FROM_ALL)
failover_compile(precompiled_libraries SOURCES ${CMAKE_CURRENT_BINARY_DIR}/libraries.cpp)
