find_package(OpenSSL REQUIRED)

failover_library(web USES failover_page)
target_link_libraries(failover_web PRIVATE PkgConfig::httplib OpenSSL::Crypto)
