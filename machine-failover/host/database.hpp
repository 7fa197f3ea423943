// A SQLite connection whose values travel as JSON. Thread-safe; each statement is its own transaction.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace failover {

// Failures throw std::runtime_error.
class LedgerDatabase {
public:
    explicit LedgerDatabase(const fs::path& file);

    // Several statements, with no values.
    void run_script(const std::string& sql);
    // `values` holds integers and strings for ?1, ?2... Returns the rows, each as an array.
    Json query(const std::string& sql, const Json& values = Json::array());
    // The same, but on the disk before it returns.
    Json query_durably(const std::string& sql, const Json& values);

private:
    void check(int code) const;
    sqlite3_stmt* prepared(const std::string& sql);

    fs::path file_;
    std::recursive_mutex mutex_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace failover
