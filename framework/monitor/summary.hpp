// A Usage's figures as text for a terminal.
#pragma once

#include <failover/base/json.hpp>

namespace failover::monitor {

// "12.5 MiB".
std::string format_bytes(std::int64_t bytes);

// One line, without a newline.
std::string summarize_step(const Json& figures);
// Each line ends with a newline.
std::string summarize(const Json& figures);

}  // namespace failover::monitor
