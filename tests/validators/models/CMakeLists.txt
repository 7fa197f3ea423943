failover_test(models LABEL unit USES failover_models)
