# How a folder becomes a target. Each target takes every .cpp file of its folder and compiles them as one
# translation unit, because the JSON, HTTP and test headers cost seconds each time they are compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME failover)

find_program(CLANG_TIDY clang-tidy-19)
set(FAILOVER_TIDY_HEADERS ${PROJECT_BINARY_DIR}/tidy_headers.pch)
add_custom_target(tidy)
add_custom_target(all_programs)
add_custom_target(all_benchmarks)
add_custom_target(all_unit_tests)
# The systems' libraries also go into modules.
add_compile_options(-fPIC $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# The demo's partial build is unoptimised, so reading the libraries' headers would be a third of its time.
if(FAILOVER_ONLY_SYSTEMS)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=400000>)
  find_package(fmt REQUIRED)
  file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
  add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
  target_link_libraries(common_headers PRIVATE fmt::fmt)
  target_precompile_headers(common_headers PRIVATE <algorithm> <chrono> <condition_variable> <deque> <filesystem>
    <fstream> <future> <map> <mutex> <optional> <random> <ranges> <set> <span> <thread> <fmt/core.h> <nlohmann/json.hpp>)
endif()

# An include is a header's path, with `failover` in the place of `framework` or `validators`.
set(includes ${PROJECT_BINARY_DIR}/include)
file(REMOVE_RECURSE ${includes})
file(MAKE_DIRECTORY ${includes}/failover)
file(GLOB folders LIST_DIRECTORIES true framework/* validators/* actions policies)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${folder} ${includes}/failover/${name} SYMBOLIC)
endforeach()
foreach(name IN ITEMS machine-failover tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${includes}/${name} SYMBOLIC)
endforeach()

# These need every folder's targets.
cmake_language(DEFER CALL include ${PROJECT_SOURCE_DIR}/framework/cmake/systems.cmake)
cmake_language(DEFER CALL include ${PROJECT_SOURCE_DIR}/framework/cmake/plugins.cmake)
cmake_language(DEFER CALL include ${PROJECT_SOURCE_DIR}/framework/cmake/package.cmake)
cmake_language(DEFER CALL include ${PROJECT_SOURCE_DIR}/framework/cmake/archives.cmake)

# Adds every folder at or below the given roots that has a CMakeLists.txt.
function(failover_add_folders)
  foreach(root IN LISTS ARGN)
    # What the agent's folders install makes a package of its own.
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME failover)
    if(root STREQUAL machine-failover)
      set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME machine-failover)
    endif()
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${root}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()

# Gives TARGET its sources (by default the folder's), the project's warnings and a `tidy_TARGET` step.
# PRECOMPILED has Clang start from tests/precompiled/libraries.hpp, which needs the default code generation flags.
function(failover_compile target)
  cmake_parse_arguments(arg "PRECOMPILED" "" "SOURCES;USES" ${ARGN})
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  target_sources(${target} PRIVATE ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  target_include_directories(${target} PUBLIC ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(${target} PUBLIC ${arg_USES})
  # Designated initialisers leave members at their defaults on purpose. Private types in an anonymous
  # namespace look to GCC like header types, since every source is included by the unity file.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage -Wno-restrict> $<$<BOOL:${FAILOVER_WERROR}>:-Werror>)

  if(arg_PRECOMPILED AND TARGET common_headers)
    target_precompile_headers(${target} REUSE_FROM common_headers)
  endif()
  if(NOT FAILOVER_TESTS)
    return()
  endif()
  if(arg_PRECOMPILED)
    set(tidy_needs ${FAILOVER_TIDY_HEADERS} tidy_headers)
    set(use_headers --extra-arg=-O0 --extra-arg=-include-pch --extra-arg=${FAILOVER_TIDY_HEADERS})
    if(FAILOVER_SANITIZE)
      target_precompile_headers(${target} REUSE_FROM sanitized_headers)
    endif()
  endif()
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.tidy)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy
            --load=$<TARGET_FILE:tidy_plugin> --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-error
            ${use_headers} ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_0_cxx.cxx
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS $<TARGET_OBJECTS:${target}> ${PROJECT_SOURCE_DIR}/.clang-tidy tidy_plugin ${tidy_needs}
    COMMENT "clang-tidy ${target}" VERBATIM)
  add_custom_target(tidy_${target} DEPENDS ${stamp})
  add_dependencies(tidy tidy_${target})
endfunction()

# failover_library(NAME USES ...): this folder as target failover_NAME.
function(failover_library name)
  add_library(failover_${name} STATIC)
  failover_compile(failover_${name} PRECOMPILED ${ARGN})
endfunction()

# failover_system(NAME [PACKAGES ...] [HOLDS targets...] [LIBRARIES ...] USES ...): this folder as target
# failover_NAME, and as the module system_NAME, which calls register_NAME(). HOLDS names the libraries of other
# folders that go into the module. PACKAGES are Debian's that the module needs in order to load. If one of LIBRARIES
# is NOTFOUND the system is only listed, so that the program can name them.
function(failover_system name)
  cmake_parse_arguments(arg "" "" "PACKAGES;HOLDS;LIBRARIES;USES" ${ARGN})
  set_property(GLOBAL APPEND PROPERTY FAILOVER_SYSTEMS ${name})
  set_property(GLOBAL PROPERTY FAILOVER_PACKAGES_${name} ${arg_PACKAGES})
  if(arg_LIBRARIES MATCHES NOTFOUND)
    return()
  endif()
  failover_library(${name} USES ${arg_HOLDS} ${arg_USES} failover_transport failover_workload)
  target_link_libraries(failover_${name} PRIVATE ${arg_LIBRARIES})
  file(CONFIGURE OUTPUT module.cpp CONTENT "#include <failover/core/plugin_entry.hpp>
namespace failover { void register_${name}(Registry&); }
FAILOVER_PLUGIN(registry) { failover::register_${name}(registry); }\n")
  add_library(system_${name} MODULE ${CMAKE_CURRENT_BINARY_DIR}/module.cpp)
  foreach(part IN ITEMS failover_${name} ${arg_HOLDS})
    target_sources(system_${name} PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
  target_include_directories(system_${name} PRIVATE ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(system_${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(system_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/systems)
endfunction()

# failover_program(NAME [SOURCES ...] USES ...): an installed program in bin/.
function(failover_program name)
  add_executable(${name})
  failover_compile(${name} PRECOMPILED ${ARGN})
  add_dependencies(all_programs ${name})
  install(TARGETS ${name})
endfunction()

# failover_test(NAME LABEL unit|lab|extended [TIMEOUT seconds] [NEEDS targets...] [SOURCES ...] USES ...):
# program test_NAME.
function(failover_test name)
  cmake_parse_arguments(arg "" "LABEL;TIMEOUT" "NEEDS;SOURCES;USES" TIMEOUT 300 ${ARGN})
  add_executable(test_${name})
  failover_compile(test_${name} PRECOMPILED SOURCES ${arg_SOURCES} USES ${arg_USES})
  target_link_libraries(test_${name} PRIVATE failover_testing GTest::gtest_main)
  target_compile_options(test_${name} PRIVATE -O0)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  if(arg_NEEDS)
    add_dependencies(test_${name} ${arg_NEEDS})
  endif()
  if(arg_LABEL STREQUAL unit)
    add_dependencies(all_unit_tests test_${name})
  endif()
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS ${arg_LABEL} TIMEOUT ${arg_TIMEOUT})
endfunction()

# failover_bench(NAME [SOURCES ...] USES ...): program bench_NAME, built only when asked for.
function(failover_bench name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL)
  failover_compile(bench_${name} PRECOMPILED ${ARGN})
  add_dependencies(all_benchmarks bench_${name})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()
