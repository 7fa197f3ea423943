#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <failover/core/verdict.hpp>
#include <failover/store/group_totals.hpp>
#include <failover/store/store.hpp>
#include <failover/store/totals.hpp>

namespace failover {
namespace {

constexpr int tasks_in_a_feed = 200;
constexpr int tasks_forgotten_at_once = 5000;

// One sequence numbers new tasks and changes of runs. There is one writer at a time, so a reader that has
// seen a number has seen every lower one.
constexpr const char* store_schema = R"(
    CREATE TABLE store (id TEXT NOT NULL, sequence INTEGER NOT NULL);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, subject TEXT NOT NULL, began INTEGER NOT NULL,
        latest INTEGER NOT NULL, ended INTEGER NOT NULL, sequence INTEGER NOT NULL, record TEXT NOT NULL);
    CREATE INDEX runs_by_time ON runs (began, latest, subject);
    CREATE INDEX runs_by_subject ON runs (subject);
    CREATE INDEX runs_by_sequence ON runs (sequence);
    CREATE INDEX runs_unfinished ON runs (source) WHERE NOT ended;
    CREATE TABLE tasks (
        sequence INTEGER PRIMARY KEY, run TEXT NOT NULL, time INTEGER NOT NULL, subject TEXT NOT NULL,
        verdict TEXT NOT NULL, record TEXT NOT NULL, detail TEXT NOT NULL, UNIQUE (run, time));
    CREATE INDEX tasks_by_time ON tasks (time);
    CREATE INDEX tasks_by_subject ON tasks (subject, time);
    CREATE INDEX failures_by_time ON tasks (time) WHERE verdict IN ('fail', 'error');
    CREATE INDEX failures_by_subject ON tasks (subject, time) WHERE verdict IN ('fail', 'error');
    CREATE INDEX failures_by_run ON tasks (run, time) WHERE verdict IN ('fail', 'error');
    CREATE TABLE totals (
        grain INTEGER, whole INTEGER, start INTEGER, subject TEXT, type TEXT,
        tasks INTEGER, failed_tasks INTEGER, actions INTEGER, failed_actions INTEGER,
        outages INTEGER, outage_sum INTEGER, outage_max INTEGER,
        elections INTEGER, election_sum INTEGER, election_max INTEGER,
        recoveries INTEGER, recovery_sum INTEGER, recovery_max INTEGER,
        PRIMARY KEY (grain, whole, start, subject, type)) WITHOUT ROWID;
    CREATE TABLE sources (url TEXT PRIMARY KEY, state TEXT NOT NULL);
    PRAGMA user_version = 1)";

constexpr const char* add_total = R"(
    INSERT INTO totals VALUES (?1, ?4 = '', ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?11, ?12, ?13, ?13)
    ON CONFLICT DO UPDATE SET tasks = tasks + 1, failed_tasks = failed_tasks + ?5,
        actions = actions + ?6, failed_actions = failed_actions + ?7,
        outages = outages + ?8, outage_sum = outage_sum + ?9, outage_max = max(outage_max, ?9),
        elections = elections + ?10, election_sum = election_sum + ?11, election_max = max(election_max, ?11),
        recoveries = recoveries + ?12, recovery_sum = recovery_sum + ?13, recovery_max = max(recovery_max, ?13))";

// Records also come from other machines, and the pages compute with their times.
std::int64_t time_in(const Json& record, const char* name) {
    const std::int64_t time = record.at(name);
    if (time < 0 || time > end_of_time) {
        throw InputError(fmt::format("a record's {} is {}, which is no time", name, time));
    }
    return time;
}

}  // namespace

Declarations store_settings() {
    return {{"store.retention", SettingType::duration, "730d",
             "How long failover.db keeps a task; 0 is for ever."},
            {"store.timeout", SettingType::duration, "30s",
             "How long a run's start and end wait for a failover.db that cannot be written."}};
}

Store::Store(const fs::path& file) : database_(file, 1s) {
    // A collector may have seen a commit, so a power cut must not take it back.
    database_.run_script("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
    const auto format = [&] { return database_.query("PRAGMA user_version")[0][0].get<int>(); };
    if (format() == 0) {
        write([&] {
            if (format() == 0) {
                database_.run_script(store_schema);
                database_.query("INSERT INTO store VALUES (?, 0)", Json::array({random_token(8)}));
            }
        });
    }
    if (format() != store_format) {
        throw InputError(fmt::format("{} has format {}, and this version of failover reads only format {}",
                                     file.string(), format(), store_format));
    }
    if (!has_group_totals(database_)) {
        write([&] { create_group_totals(database_); });
    }
}

std::int64_t Store::next_in_sequence() {
    database_.query("UPDATE store SET sequence = sequence + 1");
    return database_.query("SELECT sequence FROM store")[0][0];
}

void Store::put_run(const Json& run, const std::string& source) {
    const std::string id = run.at("id");
    const std::string record = to_text(run);
    const std::int64_t latest = time_in(run, "latest");
    const int ended = run.at("state") == "running" ? 0 : 1;
    verdict_named(run.at("result").at("verdict"));
    // A run may arrive by two roads, or come back to the machine that it ran on.
    const Json superseded = database_.query(
        "SELECT 1 FROM runs WHERE id = ?1 AND (record = ?2 OR (ended, latest) > (?3, ?4) OR (source = '' AND "
        "?5 != ''))",
        {id, record, ended, latest, source});
    if (superseded.empty()) {
        database_.query("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                        {id, source, run.at("subject").get<std::string>(), time_in(run, "began"), latest,
                         ended, next_in_sequence(), record});
    }
}

void Store::put_task(const std::string& run_id, const Json& task) {
    const std::int64_t time = time_in(task, "task");
    if (!database_.query("SELECT 1 FROM tasks WHERE run = ? AND time = ?", {run_id, time}).empty()) {
        return;
    }
    const std::string subject =
        database_.query("SELECT subject FROM runs WHERE id = ?", Json::array({run_id})).at(0).at(0);
    Json record = task;
    record.erase("detail");
    database_.query("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)",
                    {next_in_sequence(), run_id, time, subject, task.at("verdict"), to_text(record),
                     to_text(task.at("detail"))});
    add_to_totals(subject, task);
    add_to_group_totals(database_, subject, task);
}

void Store::add_to_totals(const std::string& subject, const Json& task) {
    // The empty type stands for the whole task.
    std::map<std::string, std::pair<int, int>> actions_and_failures{{"", {}}};
    for (const Json& action : task.at("actions")) {
        for (const std::string& type : {std::string(), action.at("type").get<std::string>()}) {
            ++actions_and_failures[type].first;
            actions_and_failures[type].second += action.at("success") ? 0 : 1;
        }
    }
    const int failed = verdict_named(task.at("verdict")) >= Verdict::fail ? 1 : 0;
    for (const auto& [type, counts] : actions_and_failures) {
        Json values{0, 0, subject, type, failed, counts.first, counts.second};
        // A fault that did not work, or was cut short, says nothing about how long a failover takes.
        const bool telling = counts.second < counts.first && !task.at("cut_short");
        for (const char* const figure : trend_figures) {
            const bool measured = telling && task.contains(figure) && task[figure].is_number();
            values.push_back(measured ? 1 : 0);
            values.push_back(measured ? std::clamp<std::int64_t>(task[figure], 0, 365 * day_ms) : 0);
        }
        for (const std::int64_t grain : total_grains) {
            values[0] = grain;
            values[1] = floor_to(task.at("task"), grain);
            database_.query(add_total, values);
        }
    }
}

std::vector<Json> Store::unfinished_runs() {
    std::vector<Json> runs;
    for (const Json& row : database_.query("SELECT record FROM runs WHERE source = '' AND NOT ended")) {
        runs.push_back(Json::parse(row[0].get<std::string>()));
    }
    return runs;
}

bool Store::forget_before(std::int64_t time) {
    const std::int64_t day = floor_to(time, day_ms);
    bool done = false;
    write([&] {
        database_.query(
            "DELETE FROM tasks WHERE sequence IN (SELECT sequence FROM tasks WHERE time < ? LIMIT ?)",
            {day, tasks_forgotten_at_once});
        const Json oldest_left = database_.query(
            "SELECT time FROM tasks WHERE time < ? ORDER BY time LIMIT 1", Json::array({day}));
        done = oldest_left.empty();
        const std::int64_t cleared = done ? day : floor_to(oldest_left[0][0], day_ms);
        for (const std::int64_t grain : total_grains) {
            database_.query("DELETE FROM totals WHERE grain = ? AND whole IN (0, 1) AND start < ?",
                            {grain, cleared});
            database_.query("DELETE FROM group_totals WHERE grain = ? AND start < ?", {grain, cleared});
        }
        database_.query("DELETE FROM runs WHERE began < ?1 AND latest < ?1", Json::array({cleared}));
    });
    return done;
}

Json Store::feed(const std::string& cursor) {
    Json feed{{"format", store_format}, {"runs", Json::array()}, {"tasks", Json::array()}};
    database_.transaction(false, [&] {
        const Json store = database_.query("SELECT id || '-', sequence FROM store")[0];
        const std::string prefix = store[0];
        const std::int64_t newest = store[1];
        std::int64_t after = cursor.starts_with(prefix)
                                 ? parse_number<std::int64_t>(cursor.substr(prefix.size())).value_or(0)
                                 : 0;
        // The cursor is of another file, or of this one before it was restored: everything is sent again.
        after = after > newest ? 0 : after;
        const Json tasks = database_.query(
            "SELECT sequence, run, record, detail FROM tasks WHERE sequence > ? ORDER BY sequence LIMIT ?",
            {after, tasks_in_a_feed});
        const std::int64_t reached =
            tasks.size() < tasks_in_a_feed ? newest : tasks.back()[0].get<std::int64_t>();
        for (const Json& row : tasks) {
            Json task = Json::parse(row[2].get<std::string>());
            task["run"] = row[1];
            task["detail"] = Json::parse(row[3].get<std::string>());
            feed["tasks"].push_back(std::move(task));
        }
        for (const Json& row :
             database_.query("SELECT record FROM runs WHERE id IN (SELECT id FROM runs WHERE sequence > ?1 "
                             "AND sequence <= ?2 "
                             "UNION SELECT run FROM tasks WHERE sequence > ?1 AND sequence <= ?2)",
                             {after, reached})) {
            feed["runs"].push_back(Json::parse(row[0].get<std::string>()));
        }
        feed["cursor"] = prefix + std::to_string(reached);
        feed["more"] = reached < newest;
    });
    return feed;
}

Json Store::source_state(const std::string& source) {
    const Json rows = database_.query("SELECT state FROM sources WHERE url = ?", Json::array({source}));
    return rows.empty() ? Json::object() : Json::parse(rows[0][0].get<std::string>());
}

void Store::put_source_state(const std::string& source, const Json& state) {
    database_.query("REPLACE INTO sources VALUES (?, ?)", Json::array({source, to_text(state)}));
}

}  // namespace failover
