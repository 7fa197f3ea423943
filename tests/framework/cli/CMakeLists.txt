failover_test(cli LABEL unit USES failover_campaign_testing)
