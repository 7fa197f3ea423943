failover_test(files LABEL lab USES failover_config failover_campaign_testing)
