// The words for one operation of a witness. Thread-safe.
#pragma once

#include <failover/history/call.hpp>

namespace failover::history {

// JSON text in ASCII and of bounded length, so that it cannot drive a terminal.
std::string brief(const Json& value);

// ", acknowledged", ", refused" or ", outcome unknown".
std::string_view outcome_remark(Completion completion);

// "client 3 on n1 DEED (1.200-1.300 s, lines 5-6), while isolating n1"
std::string sentence(const Call& call, std::string_view deed, const Faults& faults);

}  // namespace failover::history
