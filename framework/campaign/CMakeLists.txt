find_library(CCTZ cctz REQUIRED)

failover_library(campaign USES failover_record failover_script ${CCTZ})
