// Internet messages. Pure functions, but for the date and the message's id.
#pragma once

#include <failover/base/text.hpp>

namespace failover {

// The address in "ops@example.org" or "Ops <ops@example.org>". Throws InputError.
std::string mail_address(std::string_view written);

// A whole message in UTF-8. `subject` and `body` may hold any bytes, and stay text.
std::string mail_message(const std::string& from, const Strings& to, const std::string& subject,
                         const std::string& body);

}  // namespace failover
