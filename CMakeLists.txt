cmake_minimum_required(VERSION 3.25)
project(failover VERSION 0.1.0 LANGUAGES C CXX)

option(FAILOVER_TESTS "Build the tests and benchmarks" ON)
option(FAILOVER_WERROR "Treat compiler warnings as errors" OFF)
option(FAILOVER_WITH_ETCD "Build the etcd client" ON)
option(FAILOVER_WITH_REDIS "Build the Redis client" ON)
option(FAILOVER_WITH_ZOOKEEPER "Build the ZooKeeper client" ON)
option(FAILOVER_WITH_CHRONOS "Build the Chronos client, which needs ZooKeeper's" ON)
option(FAILOVER_WITH_POSTGRES "Build the PostgreSQL client" ON)
option(FAILOVER_WITH_HADOOP "Build the HDFS and HBase clients" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(framework/cmake/targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

failover_add_folders(framework machine-failover actions policies validators)

install(DIRECTORY conf/ DESTINATION share/failover USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(FAILOVER_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  failover_add_folders(tests)
endif()
