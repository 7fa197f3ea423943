// Names what went wrong in a register. The name only helps the reader: the verdict does not depend on it.
#pragma once

#include <failover/history/history.hpp>
#include <failover/history/violation.hpp>

namespace failover::history {

// `all` are the key's operations, failed ones included, and `witness` is some of them that fail.
Violation diagnose(const History& history, const Operations& all, Operations witness);

}  // namespace failover::history
