if(TARGET failover_hdfs)
  failover_test(kerberos LABEL lab USES failover_hdfs failover_load_testing)
endif()
