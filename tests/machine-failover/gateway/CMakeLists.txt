failover_test(gateway LABEL lab USES failover_fleet failover_gateway NEEDS agent_archive)
