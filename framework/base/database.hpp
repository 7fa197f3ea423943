// A SQLite connection whose values travel as JSON. Thread-safe; outside transaction(), each statement is its
// own.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>
#include <failover/base/time.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace failover {

// Failures throw std::runtime_error.
class Database {
public:
    // Waits for another writer for at most `patience`.
    explicit Database(const fs::path& file, Duration patience = 10s);

    // Several statements, with no values.
    void run_script(const std::string& sql);
    // `values` holds numbers and strings for ?1, ?2... Returns the rows, each as an array.
    Json query(const std::string& sql, const Json& values = Json::array());
    // The same, but on the disk before it returns.
    Json query_durably(const std::string& sql, const Json& values);
    // `work`'s statements see one state of the file, and all take effect or none. Only with `writes` does it
    // wait for other writers.
    void transaction(bool writes, const std::function<void()>& work);

private:
    void check(int code) const;
    sqlite3_stmt* prepared(const std::string& sql);

    fs::path file_;
    std::recursive_mutex mutex_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace failover
