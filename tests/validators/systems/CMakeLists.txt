if(TARGET chronos-stand-in)
  failover_test(systems LABEL lab NEEDS chronos-stand-in USES failover_campaign_testing)
endif()
