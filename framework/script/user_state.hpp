// What this user's commands remember from one to the next. Thread-safe.
#pragma once

#include <failover/base/files.hpp>

namespace failover {

// `failover` in $XDG_STATE_HOME or ~/.local/state. It may not exist yet.
fs::path user_state_directory();

}  // namespace failover
