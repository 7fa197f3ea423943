// The figures under "load" in result.json, as lines for a terminal.
#pragma once

#include <failover/base/json.hpp>

namespace failover::load {

// Each line ends with a newline.
std::string summarize(const Json& figures);

}  // namespace failover::load
