// Totals over any stretch of whole minutes, in UTC. Times are epoch milliseconds.
#pragma once

#include <failover/base/database.hpp>
#include <failover/base/text.hpp>

namespace failover {

struct TimeSpan {
    std::int64_t from;
    std::int64_t to;  // the first moment after it
};

// `tasks`, `failed_tasks`, `actions` and `failed_actions`. An empty `subject` stands for all.
Json totals_in(Database& database, TimeSpan span, const std::string& subject);

// The span cut into minutes, hours, days or months: that `unit`, and `bars`, each with its `from`, `to`,
// totals, `trends` by action type, and `by_task`.
Json bars_of(Database& database, TimeSpan span, const std::string& subject);

}  // namespace failover
