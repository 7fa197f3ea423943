// The statements on the validators' table, failover_keys in mysql.database. A MysqlTable never changes, so
// threads may share it.
#pragma once

#include <failover/mysql/connection.hpp>

namespace failover {

class MysqlTable {
public:
    explicit MysqlTable(const Settings& settings);

    // These return SQL.
    std::string put(const std::string& key, const std::string& value) const;
    // Adds to the elements that the key holds, separated by commas.
    std::string append(const std::string& key, const std::string& element) const;
    // Gives each of the keys that has no row an empty value.
    std::string add_empty(const Strings& keys) const;
    std::string replace(const std::string& key, const std::string& expected, const std::string& value) const;
    // A row for each key that exists, with its value.
    std::string fetch(const Strings& keys) const;
    std::string erase(const Strings& keys) const;
    // The number of rows, and a digest of them.
    std::string summarize() const;

    // Makes the table, and its database, unless they exist.
    MysqlAnswer create(MysqlConnection& server, Instant deadline) const;
    // Runs put(). If that is refused for want of the table, it makes the table first.
    MysqlAnswer write(MysqlConnection& server, const std::string& key, const std::string& value,
                      Instant deadline) const;
    // Runs fetch(), which finds nothing where the table is missing.
    MysqlAnswer read(MysqlConnection& server, const Strings& keys, Instant deadline) const;

private:
    std::string database_;  // quoted
    std::string name_;      // with the database
};

}  // namespace failover
