find_package(CLI11 REQUIRED)

failover_program(failover USES
  CLI11::CLI11
  failover_core
  failover_load
  failover_history
)
