// Whether a history that breaks no rule has shown anything: writes that nobody read could all be lost.
// Thread-safe.
#pragma once

#include <failover/history/history.hpp>

namespace failover::history {

// A clause that names what no operation observed, or empty if a pass would mean something.
std::string describe_unobserved(const History& history);

}  // namespace failover::history
