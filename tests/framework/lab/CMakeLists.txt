failover_test(lab LABEL lab USES failover_campaign_testing)
