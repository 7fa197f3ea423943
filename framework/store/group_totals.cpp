#include <failover/store/group_totals.hpp>
#include <failover/store/totals.hpp>

namespace failover {
namespace {

constexpr std::array grouped_figures{"rto_ms", "rpo_ms", "new_leader_ms", "p99_ms", "error_ratio"};
// Random tasks of several actions have ever new names, and a page's time must not grow with them.
constexpr int most_groups_a_day = 30;

std::string group_within_limit(Database& database, const std::string& subject, const Json& task) {
    const Json known = database.query(
        "SELECT count(DISTINCT task), max(task = ?) FROM group_totals WHERE grain = ? AND start = ? AND "
        "subject = ?",
        {task.at("group"), day_ms, floor_to(task.at("task"), day_ms), subject})[0];
    return known[0] < most_groups_a_day || known[1] == 1 ? task.at("group").get<std::string>()
                                                         : "other tasks";
}

}  // namespace

bool has_group_totals(Database& database) {
    return !database.query("SELECT 1 FROM sqlite_schema WHERE name = 'group_totals'").empty();
}

void create_group_totals(Database& database) {
    database.run_script(R"(
        CREATE TABLE IF NOT EXISTS group_totals (
            grain INTEGER, start INTEGER, subject TEXT, task TEXT, figure TEXT, count INTEGER, sum REAL, max REAL,
            PRIMARY KEY (grain, start, subject, task, figure)) WITHOUT ROWID)");
}

void add_to_group_totals(Database& database, const std::string& subject, const Json& task) {
    if (!task.contains("group")) {
        return;
    }
    const std::string group = group_within_limit(database, subject, task);
    for (const char* const figure : grouped_figures) {
        if (!task.contains(figure) || !task[figure].is_number()) {
            continue;
        }
        for (const std::int64_t grain : total_grains) {
            database.query(
                "INSERT INTO group_totals VALUES (?1, ?2, ?3, ?4, ?5, 1, ?6, ?6) ON CONFLICT DO UPDATE SET "
                "count = count + 1, sum = sum + ?6, max = max(max, ?6)",
                {grain, floor_to(task.at("task"), grain), subject, group, figure, task[figure]});
        }
    }
}

Json group_totals_in(Database& database, std::int64_t grain, std::int64_t from, std::int64_t to,
                     const std::string& subject) {
    return database.query(
        "SELECT task, figure, sum(count), sum(sum), max(max) FROM group_totals WHERE grain = ? AND start >= "
        "? AND start < ? AND ? IN ('', subject) GROUP BY task, figure",
        {grain, from, to, subject});
}

}  // namespace failover
