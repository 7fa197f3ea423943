#include <failover/postgres/transaction.hpp>
#include <failover/workload/transactions.hpp>

namespace failover {
namespace {

class SqlTransaction final : public workload::KeyTransaction {
public:
    SqlTransaction(PostgresConnection& server, Instant deadline) : server_(server), deadline_(deadline) {}

    // A deadlock is noticed only after a second, so a wait for a lock is cut short. The server also ends the
    // transaction of a client that has gone silent, which would otherwise keep its locks.
    void begin(const TransactionRules& rules) {
        std::string isolation = rules.isolation;
        if (rules.standby_allowed && isolation == "serializable" &&
            require(server_.run("select pg_is_in_recovery()", {}, deadline_)).value() == "t") {
            isolation = "repeatable read";  // the most that a standby offers
        }
        require(server_.run("begin isolation level " + isolation, {}, deadline_));
        const auto milliseconds = [](Duration time) {
            return std::to_string(std::clamp<Duration>(time, 1ms, 1h).count());
        };
        const SqlAnswer state = step(
            "select pg_is_in_recovery(), set_config('lock_timeout', $1, true), "
            "set_config('idle_in_transaction_session_timeout', $2, true)",
            {milliseconds(std::min<Duration>(rules.timeout / 5, 100ms)), milliseconds(2 * rules.timeout)});
        if (state.value() != "f" && !rules.standby_allowed) {
            require({Outcome::fail, "it is a standby"});
        }
    }

    std::optional<std::string> get(const std::string& key) override {
        const SqlAnswer answer = step("select value from failover_keys where key = $1", {key});
        return answer.rows.empty() ? std::nullopt : std::optional(answer.value());
    }

    void put(const std::string& key, const std::string& value) override {
        step("insert into failover_keys values ($1, $2) on conflict (key) do update set value = $2",
             {key, value});
    }

    void append(const std::string& key, const std::string& element) override {
        step(
            "insert into failover_keys values ($1, $2) "
            "on conflict (key) do update set value = failover_keys.value || ',' || $2",
            {key, element});
    }

    SqlAnswer commit() {
        if (Clock::now() >= deadline_) {
            require({Outcome::fail, "timed out"});
        }
        return server_.run_in_transaction("commit", {}, deadline_);
    }

    // The SQLSTATE of the error that aborted it, if the server gave one.
    const std::string& state() const { return state_; }

private:
    SqlAnswer step(const std::string& sql, const Strings& parameters) {
        return require(server_.run_in_transaction(sql, parameters, deadline_));
    }

    SqlAnswer require(SqlAnswer answer) {
        if (!answer.ok()) {
            state_ = answer.state;
            throw workload::TransactionAborted(answer.error);
        }
        return answer;
    }

    PostgresConnection& server_;
    Instant deadline_;
    std::string state_;
};

}  // namespace

// What PostgreSQL calls repeatable read is snapshot isolation.
std::string sql_isolation(const std::string& level) {
    if (level == "read-committed") {
        return "read committed";
    }
    return level.ends_with("serializable") ? "serializable" : "repeatable read";
}

SqlAnswer run_transaction(PostgresConnection& server, const Request& request, const TransactionRules& rules,
                          Instant deadline, Json& result) {
    SqlTransaction transaction(server, deadline);
    try {
        transaction.begin(rules);
        result = workload::take_steps(request, transaction);
        return transaction.commit();
    } catch (const workload::TransactionAborted& error) {
        SqlAnswer aborted{Outcome::fail, error.what(), transaction.state()};
        server.roll_back(deadline);
        if (aborted.lacks_table()) {
            server.create_table(deadline);
        }
        return aborted;
    }
}

}  // namespace failover
