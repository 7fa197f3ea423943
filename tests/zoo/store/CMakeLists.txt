# Beside `failover`, where a lab finds it. It is not installed.
add_executable(zoo_store)
failover_compile(zoo_store PRECOMPILED USES failover_base)
