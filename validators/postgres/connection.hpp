// Statements to one PostgreSQL server, each in a transaction of its own unless one is begun. Belongs to one
// thread.
#pragma once

#include <memory>

#include <failover/core/client.hpp>
#include <failover/core/context.hpp>

struct pg_conn;

namespace failover {

struct SqlAnswer {
    Outcome outcome = Outcome::info;
    std::string error;
    std::string state;          // the SQLSTATE, if the server gave the error
    std::vector<Strings> rows;  // NULL is empty

    bool ok() const { return outcome == Outcome::ok; }
    bool lacks_table() const { return state == "42P01"; }
    // Whether it lost to another transaction: a failure to serialize, a deadlock, or a lock's time-out.
    bool met_conflict() const { return state == "40001" || state == "40P01" || state == "55P03"; }
    // The first row's value in `column`; empty if there is none.
    std::string value(std::size_t column = 0) const { return rows.empty() ? "" : rows[0].at(column); }
};

// A statement that times out is not cancelled, since that would acknowledge a commit which no standby has.
// Nor is its connection closed: the server would keep a process for each, and run out of them. The next
// statement waits for that one to end.
class PostgresConnection {
public:
    PostgresConnection(const Context& context, const Endpoint& endpoint);

    const std::string& node() const { return node_; }
    // libpq's keywords and values, with the password.
    const std::map<std::string, std::string>& login() const { return login_; }

    // Connects first, or rolls back a transaction that was left open, if need be.
    SqlAnswer run(const std::string& sql, const Strings& parameters, Instant deadline);
    // Continues the transaction that run() has begun. It fails if that has ended, and never connects.
    SqlAnswer run_in_transaction(const std::string& sql, const Strings& parameters, Instant deadline);
    // Ends the open transaction if it can do so in time. Otherwise the next run() does.
    void roll_back(Instant deadline);

    // The validators' table, which the first write makes. Where it is missing, `fetch` finds nothing.
    SqlAnswer create_table(Instant deadline);
    SqlAnswer put(const std::string& key, const std::string& value, Instant deadline);
    // A row for each key that exists, with its value.
    SqlAnswer fetch(const Strings& keys, Instant deadline);
    // A row if the key held `expected`.
    SqlAnswer replace(const std::string& key, const std::string& expected, const std::string& value,
                      Instant deadline);
    // A row for each key that was removed.
    SqlAnswer erase(const Strings& keys, Instant deadline);

private:
    // Returns why it could not, or nothing.
    std::string connect(Instant deadline);
    bool await(short readiness, Instant deadline);
    std::optional<SqlAnswer> collect(Instant deadline);
    SqlAnswer send(const std::string& sql, const Strings& parameters, Instant deadline);

    std::string node_;
    std::map<std::string, std::string> login_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

// One for each node of the service `postgres`, or only for `node` if that is not empty.
std::vector<PostgresConnection> postgres_connections(const Context& context, const std::string& node = "");

}  // namespace failover
