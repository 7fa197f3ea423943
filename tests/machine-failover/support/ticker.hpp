// A service whose work can be seen from outside: a shell and its child, which each keep appending to a file.
#pragma once

#include <tests/machine-failover/support/testbed.hpp>

namespace failover {

// Appends to NAME.parent and NAME.child in its directory, and writes NAME.pid. SIGTERM writes NAME.clean.
std::string ticker_script(const std::string& name);
// A managed <service> that runs it in the node's directory.
std::string ticker_service(const std::string& name, const std::string& attributes = {});

// Whether both processes make progress within `timeout`.
bool ticks(const TestNode& node, const std::string& name, Duration timeout = 20s);
// Whether neither makes any for ten of its periods.
bool stands_still(const TestNode& node, const std::string& name);

}  // namespace failover
