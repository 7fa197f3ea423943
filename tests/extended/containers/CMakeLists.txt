foreach(scenario IN ITEMS kubernetes compose)
  add_test(NAME Containers.${scenario} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/in-box.sh ${PROJECT_BINARY_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/${scenario}-test.sh)
  set_tests_properties(Containers.${scenario} PROPERTIES LABELS extended TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
