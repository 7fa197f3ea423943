// Bytes as text. Pure functions.
#pragma once

#include <string>
#include <string_view>

namespace failover {

// On one line, with padding.
std::string to_base64(std::string_view bytes);
// White space is skipped. Empty if `text` is not base64.
std::string from_base64(std::string_view text);

}  // namespace failover
