// Each service's resource use on each node, read from the agents throughout a campaign.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// Adds MonitorExternalTool, which always runs.
void register_monitor_tool(Registry& registry);

}  // namespace failover
