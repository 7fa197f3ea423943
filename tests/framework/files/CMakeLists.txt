failover_test(files LABEL lab USES failover_campaign_testing)
