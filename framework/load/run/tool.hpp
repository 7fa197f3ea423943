// Load throughout a campaign.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// Adds LoadExternalTool, which runs whenever a configuration has a <load>.
void register_load_tool(Registry& registry);

}  // namespace failover
