failover_test(agent LABEL lab USES failover_kill_trials NEEDS agent_archive)
