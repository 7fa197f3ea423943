failover_library(page USES failover_report)

# The page's style and scripts go into the program. They have an object file of their own, so that editing
# them compiles next to nothing.
set(scripts elements.js timeline.js witness.js tasks.js page.js)
list(TRANSFORM scripts PREPEND assets/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assets/page.html assets/page.css ${scripts})
set(SCRIPT "")
foreach(script IN LISTS scripts)
  file(READ ${script} text)
  string(APPEND SCRIPT "${text}")
endforeach()
file(READ assets/page.css STYLE)
file(READ assets/page.html html)
string(CONFIGURE "${html}" PAGE @ONLY)
file(CONFIGURE OUTPUT blank_page.cpp @ONLY CONTENT
  "namespace failover { extern const char* const blank_page = R\"embedded(@PAGE@)embedded\"; }\n")
target_sources(failover_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/blank_page.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/blank_page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
