// How much one campaign's configuration may hold. Checked before anything else, since later checks compare
// each node, service and action with many others.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// Counts in `config` and in its action file. Throws InputError, naming the limit. Each action is checked on
// each node, so many `nodes` lower the limit on actions.
void check_size_limits(const Config& config, std::size_t nodes = 1);

}  // namespace failover
