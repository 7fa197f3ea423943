failover_test(base LABEL unit USES SQLite::SQLite3)
