// How much one campaign's configuration may hold. Checked before anything else, since later checks compare
// each node, service and action with many others.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// Counts in `config` and in its action file. Throws InputError, naming the limit.
void check_size_limits(const Config& config);

}  // namespace failover
