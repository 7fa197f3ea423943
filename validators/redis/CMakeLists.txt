if(FAILOVER_WITH_REDIS)
  find_library(HIREDIS_LIBRARY hiredis)
  failover_system(redis PACKAGES libhiredis0.14 LIBRARIES ${HIREDIS_LIBRARY})
endif()
