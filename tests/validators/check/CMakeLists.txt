set(sources check_test.cpp models_test.cpp unobserved_test.cpp)
# It limits the address space, of which a sanitizer reserves terabytes.
if(NOT FAILOVER_SANITIZE)
  list(APPEND sources long_line_test.cpp)
endif()
# A folder of histories that Jepsen saved, with verdicts.tsv, which is not part of the project.
set(jepsen "$ENV{FAILOVER_JEPSEN_HISTORIES}")
if(jepsen AND EXISTS "${jepsen}/verdicts.tsv")
  list(APPEND sources jepsen_test.cpp)
  add_compile_definitions(JEPSEN_FOLDER="${jepsen}")
endif()
failover_test(check LABEL unit SOURCES ${sources} USES failover_history NEEDS failover)

# A folder of reference histories with verdicts.tsv, which is not part of the project.
set(references "$ENV{FAILOVER_HISTORIES}")
if(references AND EXISTS "${references}/verdicts.tsv")
  failover_test(reference_histories LABEL unit SOURCES reference_test.cpp USES failover_history NEEDS failover)
  target_compile_definitions(test_reference_histories PRIVATE REFERENCE_FOLDER="${references}")
endif()
