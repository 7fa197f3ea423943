// The table `group_totals`: the figures of each group of tasks (see TaskFinished::group()) by minute, hour
// and day. The caller owns the database and its transaction.
#pragma once

#include <failover/base/database.hpp>

namespace failover {

// A file of an earlier release lacks the table, and its tasks have no group.
bool has_group_totals(Database& database);
void create_group_totals(Database& database);

void add_to_group_totals(Database& database, const std::string& subject, const Json& task);

// The rows of one grain that start in [from, to): the group, the figure, and its count, sum and maximum. An
// empty `subject` stands for all.
Json group_totals_in(Database& database, std::int64_t grain, std::int64_t from, std::int64_t to,
                     const std::string& subject);

}  // namespace failover
