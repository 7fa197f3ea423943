find_package(CLI11 REQUIRED)

failover_program(machine-failover USES
  CLI11::CLI11
  failover_agent_server
  failover_disk_faults
  failover_gateway
  failover_machine_faults
  failover_network_faults
  failover_process_faults
  failover_resource_faults
)
