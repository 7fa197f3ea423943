// The file that action.file.name names. It is a configuration of its own, and sees the campaign's `var.`
// keys.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// Nothing if `campaign` names none. Throws InputError.
std::optional<Config> load_action_file(const Config& campaign);

}  // namespace failover
