// Parameters of the network faults that a declaration alone cannot check. Each function throws InputError.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

// `ports`; empty if it is not given.
std::vector<std::uint16_t> port_list(const Settings& params);
// `rate`, in bits per second.
double bit_rate(const Settings& params);
// All of the above that are given, and that `jitter` is within `delay`.
void check_network_parameters(const Settings& params);

}  // namespace failover
