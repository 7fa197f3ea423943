failover_test(systems LABEL lab USES failover_campaign_testing)
