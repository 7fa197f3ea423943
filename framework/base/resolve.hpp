// Host names. Thread-safe.
#pragma once

#include <failover/base/text.hpp>

namespace failover {

// Every IPv4 and IPv6 address that `host` stands for, as text; none if it cannot be resolved.
Strings resolve(const std::string& host);

}  // namespace failover
