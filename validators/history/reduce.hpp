// Cuts the operations of a register that is not linearizable down to a few that show it.
#pragma once

#include <failover/history/search.hpp>

namespace failover::history {

// `failing` all matter. The result fails by itself, and not merely because something was left out: it keeps
// every write that one of its reads could have seen. When the limits run out, it is as small as it has
// become.
Operations reduce(const Symbols& values, const Operations& failing, const SearchLimits& limits);

}  // namespace failover::history
