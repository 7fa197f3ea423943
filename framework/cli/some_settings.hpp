// For the commands that use only a few of a campaign's keys, so that a campaign's file will do for them.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// The keys that begin with one of `prefixes`. Of the others only the names are checked, and not if a plugin
// may add some. Throws InputError.
Settings settings_under(const Config& config, const Strings& prefixes);

}  // namespace failover
