if(TARGET chronos-stand-in)
  failover_test(copies LABEL lab NEEDS chronos-stand-in example_plugin USES failover_campaign_testing)
  target_compile_definitions(test_copies PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example_plugin>")
endif()
