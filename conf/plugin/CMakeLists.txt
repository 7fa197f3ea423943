cmake_minimum_required(VERSION 3.25)
project(memcached_plugin LANGUAGES CXX)

find_package(failover REQUIRED)
add_library(memcached MODULE memcached.cpp counter.cpp)
target_link_libraries(memcached PRIVATE failover::plugin)
