failover_test(web LABEL unit USES failover_web failover_campaign_testing PkgConfig::httplib)
