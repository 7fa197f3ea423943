// Any system, through the user's own programs.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_scripts(Registry& registry);

// One file each.
Component<ClusterChecker> script_cluster_checker();
Component<ExternalTool> client_conformance_tool();
Component<DataValidator> script_data_validator();
Component<ExternalTool> script_external_data_validator();
Component<ExternalTool> script_external_tool();

}  // namespace failover
