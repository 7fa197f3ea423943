failover_library(wire USES failover_testbed)
