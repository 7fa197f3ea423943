failover_test(shrink LABEL lab NEEDS zoo_store USES failover_campaign_testing failover_shrink)
