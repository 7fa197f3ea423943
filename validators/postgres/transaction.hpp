// The transactions of the workloads `list-append` and `bank`, with a statement for each step.
#pragma once

#include <failover/postgres/connection.hpp>

namespace failover {

// SQL's name for a level of client.isolation.
std::string sql_isolation(const std::string& level);

struct TransactionRules {
    std::string isolation;  // in SQL
    Duration timeout{};     // client.timeout
    bool standby_allowed = false;
};

// Runs the request on `server`, and leaves its answer in `result`. Anything that goes wrong before the commit
// is sent is a `fail`.
SqlAnswer run_transaction(PostgresConnection& server, const Request& request, const TransactionRules& rules,
                          Instant deadline, Json& result);

}  // namespace failover
