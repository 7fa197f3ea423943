if(FAILOVER_WITH_HADOOP)
  failover_system(hbase PACKAGES libgssapi-krb5-2 LIBRARIES ${FAILOVER_KERBEROS}
    HOLDS failover_hdfs failover_hadoop USES failover_script)
endif()

if(TARGET failover_hbase)
  # The Java source goes into the program, which compiles it against the user's own HBase when it runs.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS TableAdmin.java)
  file(READ TableAdmin.java SOURCE)
  file(CONFIGURE OUTPUT table_admin_source.cpp @ONLY CONTENT
    "namespace failover { extern const char* const table_admin_source = R\"embedded(@SOURCE@)embedded\"; }\n")
  target_sources(failover_hbase PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/table_admin_source.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/table_admin_source.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
