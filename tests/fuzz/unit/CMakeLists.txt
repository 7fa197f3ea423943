failover_test(agent_corpus LABEL unit USES failover_fuzz_agent)
failover_test(framework_corpus LABEL unit USES failover_fuzz_framework)
