failover_library(run USES failover_campaign failover_lab failover_load failover_web ${CMAKE_DL_LIBS})
