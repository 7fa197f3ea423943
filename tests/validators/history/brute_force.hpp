// The models exactly as they are defined, with no thought for speed. They share no code with the real
// checkers.
#pragma once

#include <failover/history/history.hpp>

namespace failover::history {

// For one key and a dozen calls.
bool holds_by_brute_force(Model model, const std::vector<Call>& calls);

// The calls as the lines of a history, for a failure message or a file.
std::string text_of(const std::vector<Call>& calls);

}  // namespace failover::history
