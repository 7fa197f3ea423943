# The words of every message, gathered from the sources' string literals. See base/public_words.hpp.
set(roots framework actions policies validators machine-failover)
list(TRANSFORM roots PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM roots APPEND /*.?pp OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
add_custom_command(OUTPUT own_words.cpp
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/gather.sh own_words.cpp ${roots}
  DEPENDS gather.sh ${sources}
  COMMENT "Gathering the words of messages" VERBATIM)
add_library(failover_own_words STATIC own_words.cpp)
