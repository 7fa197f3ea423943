#include <failover/store/group_totals.hpp>
#include <failover/store/periods.hpp>
#include <failover/store/totals.hpp>

namespace failover {
namespace {

constexpr const char* select_totals = R"(
    SELECT type, sum(tasks), sum(failed_tasks), sum(actions), sum(failed_actions),
        sum(outages), sum(outage_sum), max(outage_max), sum(elections), sum(election_sum), max(election_max),
        sum(recoveries), sum(recovery_sum), max(recovery_max)
    FROM totals WHERE grain = ?1 AND whole = ?2 AND start >= ?3 AND start < ?4 AND ?5 IN ('', subject)
    GROUP BY type)";

// The rows that cover `span`: whole days, and finer ones for its ragged ends.
std::vector<Json> rows_covering(TimeSpan span,
                                const std::function<Json(std::int64_t grain, TimeSpan)>& rows_in) {
    std::vector<Json> rows;
    std::vector<TimeSpan> left{span};
    for (const std::int64_t grain : total_grains) {
        for (const auto& [from, to] : std::exchange(left, {})) {
            const TimeSpan inner{ceiling_to(from, grain), floor_to(to, grain)};
            if (inner.from >= inner.to) {
                left.push_back({from, to});
                continue;
            }
            const Json found = rows_in(grain, inner);
            rows.insert(rows.end(), found.begin(), found.end());
            left.insert(left.end(), {{from, inner.from}, {inner.to, to}});
        }
    }
    return rows;
}

std::vector<Json> rows_covering(Database& database, TimeSpan span, const std::string& subject, bool whole) {
    return rows_covering(span, [&](std::int64_t grain, TimeSpan part) {
        return database.query(select_totals, {grain, whole ? 1 : 0, part.from, part.to, subject});
    });
}

Json group_trends_in(Database& database, TimeSpan span, const std::string& subject) {
    Json trends = Json::object();
    const auto rows_in = [&](std::int64_t grain, TimeSpan part) {
        return group_totals_in(database, grain, part.from, part.to, subject);
    };
    for (const Json& row : rows_covering(span, rows_in)) {
        Json& trend =
            *trends[row[0].get<std::string>()].emplace(row[1].get<std::string>(), Json::object()).first;
        trend = {{"count", trend.value("count", 0) + row[2].get<int>()},
                 {"sum", trend.value("sum", 0.0) + row[3].get<double>()},
                 {"max", std::max(trend.value("max", 0.0), row[4].get<double>())}};
    }
    return trends;
}

void add_to(Json& object, const char* name, const Json& amount) {
    object[name] = object.value<std::int64_t>(name, 0) + amount.get<std::int64_t>();
}

Json trends_in(Database& database, TimeSpan span, const std::string& subject) {
    Json trends = Json::object();
    for (const Json& row : rows_covering(database, span, subject, false)) {
        for (std::size_t index = 0; index < trend_figures.size(); ++index) {
            if (const std::size_t column = 5 + 3 * index; row[column] > 0) {
                Json& trend =
                    *trends[row[0].get<std::string>()].emplace(trend_figures[index], Json::object()).first;
                add_to(trend, "count", row[column]);
                add_to(trend, "sum", row[column + 1]);
                trend["max"] = std::max(trend["max"], row[column + 2]);
            }
        }
    }
    return trends;
}

std::int64_t next_month(std::int64_t time) {
    using namespace std::chrono;
    const year_month_day date{sys_days(days(time / day_ms))};
    return sys_days(date.year() / date.month() / 1 + months(1)).time_since_epoch().count() * day_ms;
}

}  // namespace

Json totals_in(Database& database, TimeSpan span, const std::string& subject) {
    constexpr std::array names{"tasks", "failed_tasks", "actions", "failed_actions"};
    Json totals;
    for (const char* const name : names) {
        totals[name] = 0;
    }
    for (const Json& row : rows_covering(database, span, subject, true)) {
        for (std::size_t index = 0; index < names.size(); ++index) {
            add_to(totals, names[index], row[index + 1]);
        }
    }
    return totals;
}

Json bars_of(Database& database, TimeSpan span, const std::string& subject) {
    const std::int64_t length = span.to - span.from;
    const bool monthly = length > 62 * day_ms;
    const auto [unit, grain] = length <= 2 * hour_ms  ? std::pair("minute", minute_ms)
                               : length <= 3 * day_ms ? std::pair("hour", hour_ms)
                                                      : std::pair(monthly ? "month" : "day", day_ms);
    Json bars = Json::array();
    for (TimeSpan part{span.from, span.from}; part.to < span.to;) {
        part = {part.to, std::min(span.to, monthly ? next_month(part.to) : floor_to(part.to, grain) + grain)};
        Json bar = totals_in(database, part, subject);
        bar.update({{"from", part.from},
                    {"to", part.to},
                    {"trends", trends_in(database, part, subject)},
                    {"by_task", group_trends_in(database, part, subject)}});
        bars.push_back(std::move(bar));
    }
    return {{"unit", unit}, {"bars", bars}};
}

}  // namespace failover
