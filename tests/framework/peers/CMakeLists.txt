failover_test(peers LABEL lab USES failover_actions failover_campaign_testing failover_fleet
  failover_hosts failover_transport NEEDS failover)
