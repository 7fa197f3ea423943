// The general test of one register: a search for an order of its operations that respects real time.
#pragma once

#include <failover/base/time.hpp>
#include <failover/history/history.hpp>

namespace failover::history {

enum class Answer { holds, violated, out_of_time, out_of_memory };

struct SearchLimits {
    Instant deadline;
    std::size_t bytes = 0;  // for what the search remembers
};

// `operations` all matter.
Answer search_linearization(const Symbols& values, const Operations& operations, const SearchLimits& limits);

}  // namespace failover::history
