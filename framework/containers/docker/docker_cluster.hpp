// <cluster kind="docker">: the containers of a Compose project, or others by name. Each gets an agent in a
// container beside it, which outlives the server's restarts and goes when the campaign ends.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

ClusterKind docker_kind();

}  // namespace failover
