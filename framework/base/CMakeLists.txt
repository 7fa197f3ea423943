find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)

failover_library(base USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(failover_base PRIVATE OpenSSL::Crypto pugixml::pugixml spdlog::spdlog SQLite::SQLite3)
target_compile_definitions(failover_base PUBLIC FAILOVER_VERSION="${PROJECT_VERSION}")
