failover_library(load_workers USES failover_load_engine OpenSSL::Crypto)
