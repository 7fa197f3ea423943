// DeletePod and EvictPod, which need no agent, and the provider that offers them.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

void register_pod_actions(Registry& registry);

}  // namespace failover
