// The `var.` keys that only alerts use. They may hold a URL or a password, so they are neither saved nor
// shown.
#pragma once

#include <set>

#include <failover/base/config.hpp>

namespace failover {

std::set<std::string> variables_of_alerts(const Config& config);

}  // namespace failover
