// STATE.DIR/audit.jsonl: who asked for what, and what became of it. Safe across threads and processes.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

// Never throws, since nothing may stand in the way of a heal.
void audit(const Host& host, std::string_view event, std::string_view by, Json details);

}  // namespace failover
