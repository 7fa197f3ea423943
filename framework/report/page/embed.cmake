# failover_embed_page(TARGET NAME HTML file STYLES files... SCRIPTS files...): the C string NAME, which is the
# HTML with @STYLE@ and @SCRIPT@ filled in. It has an object file of its own, so that editing a page compiles
# next to nothing.
function(failover_embed_page target name)
  cmake_parse_arguments(arg "" "HTML" "STYLES;SCRIPTS" ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_HTML} ${arg_STYLES} ${arg_SCRIPTS})
  foreach(part STYLE SCRIPT)
    set(${part} "")
    foreach(file IN LISTS arg_${part}S)
      file(READ ${file} text)
      string(APPEND ${part} "${text}\n")
    endforeach()
  endforeach()
  file(READ ${arg_HTML} html)
  string(CONFIGURE "${html}" PAGE @ONLY)
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT
    "namespace failover { extern const char* const @name@ = R\"embedded(@PAGE@)embedded\"; }\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
