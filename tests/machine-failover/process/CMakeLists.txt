failover_test(process_faults LABEL lab USES failover_testbed)
