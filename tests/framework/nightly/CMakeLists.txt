failover_test(nightly LABEL lab USES failover_run failover_campaign_testing)
