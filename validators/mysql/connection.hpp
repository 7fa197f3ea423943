// Statements to one MySQL or MariaDB server, each in a transaction of its own unless one is begun. A
// connection belongs to one thread.
#pragma once

#include <memory>

#include <failover/core/client.hpp>
#include <failover/core/context.hpp>

namespace failover {

struct MysqlAnswer {
    Outcome outcome = Outcome::info;
    std::string error;
    unsigned code = 0;          // the server's or the library's number for the error
    std::vector<Strings> rows;  // NULL is empty
    std::uint64_t matched = 0;  // how many rows a change found

    bool ok() const { return outcome == Outcome::ok; }
    // Whether nothing listens on the server's port.
    bool found_no_server() const;
    // Also true if the whole database is missing.
    bool lacks_table() const;
    // Whether it lost to another transaction: by a deadlock, Galera's certification, a row that has changed
    // since its snapshot, or a lock's time-out.
    bool met_conflict() const;
    // The first row's value in `column`; empty if there is none.
    std::string value(std::size_t column = 0) const { return rows.empty() ? "" : rows[0].at(column); }
    // The rows of two columns, such as those of SHOW STATUS, by their first.
    std::map<std::string, std::string> by_name() const;
};

// A statement or a login that times out stays under way, and the next statement waits for it to end. Closing
// the connection instead would use up a stalled server's max_connections, and too many broken logins make it
// block the host.
class MysqlConnection {
public:
    // With `catches_up`, a Galera node applies all that the cluster has committed before each statement.
    MysqlConnection(const Context& context, Endpoint endpoint, bool catches_up = false);
    MysqlConnection(MysqlConnection&&) noexcept;
    MysqlConnection& operator=(MysqlConnection&&) noexcept;
    ~MysqlConnection();

    const std::string& node() const { return endpoint_.node; }

    // Connects first, or rolls back a transaction that was left open, if need be. Sends `sql` at most once.
    MysqlAnswer run(const std::string& sql, Instant deadline);
    // As run(), for the statement that starts a transaction.
    MysqlAnswer begin(Instant deadline);
    // Continues on the connection that the last statement used. It fails if that has ended, or if the last
    // statement has not.
    MysqlAnswer run_in_session(const std::string& sql, Instant deadline);
    MysqlAnswer commit(Instant deadline);
    // Ends the open transaction if it can do so in time. Otherwise the next run() does.
    void roll_back(Instant deadline);
    // Keeps the server from ending an idle session. Returns false if the session has ended.
    bool keep_alive(Instant deadline);
    void close();

private:
    class Link;

    // Both return `ok`, or `fail` with the reason.
    MysqlAnswer make_ready(Instant deadline);
    MysqlAnswer set_up_session(Instant deadline);

    Endpoint endpoint_;
    ClientOptions options_;
    Strings session_statements_;
    std::unique_ptr<Link> link_;  // null while there is no connection
    bool session_ready_ = false;
    bool in_transaction_ = false;
};

// SQL's level for mysql.level, or else for client.isolation, in lower case.
std::string mysql_level_of(const Settings& settings);

// One for each node of the service `mysql`, or only for `node` if that is not empty.
std::vector<MysqlConnection> mysql_connections(const Context& context, const std::string& node = "",
                                               bool catches_up = false);

// A server without Galera gives no wsrep_provider_name, or an empty one.
constexpr const char* galera_status_query = R"(
    show global status where variable_name in (
        'wsrep_provider_name', 'wsrep_cluster_status', 'wsrep_cluster_size', 'wsrep_cluster_conf_id',
        'wsrep_cluster_state_uuid', 'wsrep_local_index', 'wsrep_local_state_comment', 'wsrep_last_committed'))";

}  // namespace failover
