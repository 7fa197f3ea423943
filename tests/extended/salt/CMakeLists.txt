failover_test(salt LABEL extended USES failover_fleet NEEDS failover)
