failover_test(resource_faults USES failover_testbed LABEL lab NEEDS subject static_subject)
