failover_test(base LABEL unit USES failover_config SQLite::SQLite3)
