// The `set` model, in time proportional to the size of the history.
#pragma once

#include <failover/history/history.hpp>
#include <failover/history/violation.hpp>

namespace failover::history {

// `operations` are those of one key.
std::optional<Violation> check_set(const History& history, const Operations& operations);

}  // namespace failover::history
