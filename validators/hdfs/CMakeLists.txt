if(FAILOVER_WITH_HADOOP)
  failover_system(hdfs PACKAGES libgssapi-krb5-2 LIBRARIES ${FAILOVER_KERBEROS} HOLDS failover_hadoop)
endif()
