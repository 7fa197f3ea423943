// The external data validator of every system that has a Client.
#pragma once

#include <failover/workload/options.hpp>

namespace failover::workload {

// Throws InputError if the settings or the cluster do not suit `system`.
std::unique_ptr<ExternalTool> make_external_validator(const Context& context, const System& system);

}  // namespace failover::workload
