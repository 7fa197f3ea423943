failover_library(load_engine USES failover_load_plan OpenSSL::SSL)
