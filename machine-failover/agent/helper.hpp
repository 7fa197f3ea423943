// The processes that Injection::start_helper() begins.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// Asks the fault's helpers to end, then kills what is left of them. Throws if any survives.
void end_helpers(const Host& host, const std::string& id);

// The hidden subcommand `helper`.
int helper_main(const Families& families);

}  // namespace failover
