failover_test(own_faults LABEL lab USES failover_campaign_testing failover_fleet failover_campaign
  NEEDS failover failover-clock)
