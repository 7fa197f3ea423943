#include <fmt/core.h>
#include <sqlite3.h>

#include <failover/base/database.hpp>

namespace failover {
namespace {

Json current_row(sqlite3_stmt* statement) {
    Json row = Json::array();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        if (sqlite3_column_type(statement, column) == SQLITE_TEXT) {
            row.push_back(reinterpret_cast<const char*>(sqlite3_column_text(statement, column)));
        } else if (sqlite3_column_type(statement, column) == SQLITE_FLOAT) {
            row.push_back(sqlite3_column_double(statement, column));
        } else {
            row.push_back(sqlite3_column_int64(statement, column));
        }
    }
    return row;
}

}  // namespace

Database::Database(const fs::path& file, Duration patience)
    : file_(file), connection_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(file.c_str(), &opened);
    connection_.reset(opened);
    check(code);
    sqlite3_busy_timeout(opened, static_cast<int>(patience.count()));
    // While another connection is making the file, SQLite refuses this at once, without its busy handler.
    int switched = SQLITE_BUSY;
    const auto switch_to_wal = [&] {
        switched = sqlite3_exec(opened, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
        return switched != SQLITE_BUSY;
    };
    wait_for(switch_to_wal, patience);
    check(switched);
    run_script("PRAGMA synchronous = NORMAL; PRAGMA cache_size = 64");
}

void Database::check(int code) const {
    if (code != SQLITE_OK && code != SQLITE_DONE) {
        throw std::runtime_error(fmt::format("{}: {}", file_.string(), sqlite3_errmsg(connection_.get())));
    }
}

void Database::run_script(const std::string& sql) {
    const std::scoped_lock lock(mutex_);
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
    auto& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
    if (!statement) {
        sqlite3_stmt* made = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &made, nullptr));
        statement.reset(made);
    }
    return statement.get();
}

Json Database::query(const std::string& sql, const Json& values) {
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared(sql), sqlite3_reset);
    int index = 0;
    for (const Json& value : values) {
        ++index;
        check(value.is_string() ? sqlite3_bind_text(statement.get(), index,
                                                    value.get_ref<const std::string&>().c_str(), -1, nullptr)
              : value.is_number_float()
                  ? sqlite3_bind_double(statement.get(), index, value.get<double>())
                  : sqlite3_bind_int64(statement.get(), index, value.get<std::int64_t>()));
    }
    Json rows = Json::array();
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) {
        rows.push_back(current_row(statement.get()));
    }
    check(code);
    return rows;
}

void Database::transaction(bool writes, const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    run_script(writes ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
        work();
        run_script("COMMIT");
    } catch (...) {
        // After some errors SQLite has rolled back already, and this fails harmlessly.
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

Json Database::query_durably(const std::string& sql, const Json& values) {
    const std::scoped_lock lock(mutex_);
    run_script("PRAGMA synchronous = FULL");
    Json rows = query(sql, values);
    run_script("PRAGMA synchronous = NORMAL");
    return rows;
}

}  // namespace failover
