// Gibbons and Korach's test of one register in O(n log n), for histories whose writes are all different.
#pragma once

#include <failover/history/history.hpp>

namespace failover::history {

// `operations` all matter. Returns nothing if the test does not apply: there is a cas, a delete, an append or
// a repeated value. Otherwise returns the operations on one or two values that conflict, or none if the
// register is linearizable.
std::optional<Operations> find_zone_conflict(const Operations& operations);

}  // namespace failover::history
