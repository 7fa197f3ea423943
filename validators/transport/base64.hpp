// How JSON gateways carry bytes. Pure functions.
#pragma once

#include <string>

namespace failover {

std::string to_base64(const std::string& text);
// Empty if `encoded` is not base64.
std::string from_base64(const std::string& encoded);

}  // namespace failover
