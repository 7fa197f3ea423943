// Plans and reports are JSON, which cannot carry other bytes, so a user's text is checked where it comes in.
#pragma once

#include <string_view>

namespace failover {

bool is_utf8(std::string_view text);

}  // namespace failover
