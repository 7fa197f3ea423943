#include <failover/base/random.hpp>
#include <failover/postgres/connection.hpp>
#include <failover/postgres/postgres.hpp>
#include <failover/postgres/transaction.hpp>
#include <failover/workload/transactions.hpp>

namespace failover {
namespace {

constexpr const char* postgres_mark_key = "failover/mark";

// A snapshot in which no older transaction is still open shows exactly the transactions below its xmax, on a
// standby too. So that number says which state of the table the count and the sum describe.
constexpr const char* fingerprint_query = R"(
    select txid_snapshot_xmin(txid_current_snapshot()), txid_snapshot_xmax(txid_current_snapshot()), count(*),
           coalesce(sum(('x' || left(md5(key || ' ' || value), 15))::bit(60)::bigint), 0)
    from failover_keys)";

Snapshot snapshot_of(SqlAnswer answer) {
    if (!answer.ok()) {
        return {.error = answer.error};
    }
    std::map<std::string, std::string> values;
    for (Strings& row : answer.rows) {
        values[row.at(0)] = std::move(row.at(1));
    }
    return {.values = std::move(values)};
}

class PostgresClient final : public Client {
public:
    PostgresClient(const Context& context, const std::string& node)
        : timeout_(context.settings.duration("client.timeout")),
          reads_standby_(!node.empty() && context.settings.text("postgres.reads") == "any"),
          isolation_(sql_isolation(workload::isolation_of(context.settings, "durable"))),
          servers_(postgres_connections(context, node)) {}

    Reply invoke(const Request& request) override {
        if (!workload::is_transaction(request.f)) {
            return Client::invoke(request);
        }
        const TransactionRules rules{isolation_, timeout_,
                                     reads_standby_ && workload::only_reads(request.f, request.value)};
        Json result;
        const auto transact = [&](Instant deadline) {
            return run_transaction(server(), request, rules, deadline, result);
        };
        Reply answer =
            reply(rules.standby_allowed ? transact(Clock::now() + timeout_) : on_primary(transact));
        answer.result = answer.outcome == Outcome::ok ? std::move(result) : Json();
        return answer;
    }

    Reply write(const std::string& key, const std::string& value) override {
        return reply(on_primary([&](Instant deadline) { return server().put(key, value, deadline); }));
    }

    Reply read(const std::string& key) override {
        const auto fetch = [&](Instant deadline) { return server().fetch({key}, deadline); };
        const SqlAnswer answer = reads_standby_ ? fetch(Clock::now() + timeout_) : on_primary(fetch, true);
        Reply result = reply(answer);
        if (!answer.ok()) {
            result.outcome = Outcome::fail;
        } else if (!answer.rows.empty()) {
            result.value = answer.value(1);
        }
        return result;
    }

    // Deleting nothing waits for no standby, so a deposed primary would acknowledge it.
    Reply remove(const std::string& key) override {
        const SqlAnswer answer =
            on_primary([&](Instant deadline) { return server().erase({key}, deadline); });
        return reply(answer.ok() && answer.rows.empty() ? SqlAnswer{Outcome::fail, "no such row"} : answer);
    }

    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        const SqlAnswer answer =
            on_primary([&](Instant deadline) { return server().replace(key, expected, value, deadline); });
        const bool unchanged = answer.ok() && answer.rows.empty();
        return reply(unchanged ? SqlAnswer{Outcome::fail, "the key holds another value"} : answer);
    }

    Snapshot read_back(const Strings& keys) override {
        return snapshot_of(
            on_primary([&](Instant deadline) { return server().fetch(keys, deadline); }, true));
    }

    // The mark is a write. A standby that shows it has replayed all before it.
    Reply mark() override {
        const std::string token = random_token(8);
        Reply result = write(postgres_mark_key, token);
        result.value = token;
        return result;
    }

    Copy read_copy(const Strings& keys, const std::string& mark) override {
        const Instant deadline = Clock::now() + timeout_;
        if (!mark.empty() && mark != mark_reached_) {
            const SqlAnswer shown = server().fetch({postgres_mark_key}, deadline);
            if (shown.value(1) != mark) {
                return {{.error = shown.ok() ? "it has not caught up with the primary" : shown.error}};
            }
            mark_reached_ = mark;
        }
        return {snapshot_of(server().fetch(keys, deadline))};
    }

    Fingerprints fingerprints(const std::string& /*mark*/, Instant deadline) override {
        const SqlAnswer answer = server().run(fingerprint_query, {}, deadline);
        if (!answer.ok()) {
            return {.error = answer.error};
        }
        // With an older transaction open, the position is made one that no other server has.
        const std::string position = "transaction " + answer.value(1) +
                                     (answer.value(0) == answer.value(1) ? "" : " on " + server().node());
        return {
            .values = {{"number of rows", position, answer.value(2)}, {"digest", position, answer.value(3)}}};
    }

    void discard(const Strings& keys) override {
        on_primary([&](Instant deadline) { return server().erase(keys, deadline); });
    }

private:
    PostgresConnection& server() { return servers_.at(current_); }

    Reply reply(const SqlAnswer& answer) {
        return {.outcome = answer.outcome, .error = answer.error, .node = server().node()};
    }

    // Asks the present server first, unless that has just failed.
    SqlAnswer find_primary(Instant deadline) {
        SqlAnswer answer;
        for (std::size_t asked = 0; asked < servers_.size() && Clock::now() < deadline; ++asked) {
            current_ = (current_ + (std::exchange(failed_, true) ? 1 : 0)) % servers_.size();
            answer = server().run("select pg_is_in_recovery()", {}, deadline);
            if (answer.value() == "f") {
                return answer;
            }
        }
        return {Outcome::fail, answer.ok() ? "it is a standby" : answer.error};
    }

    // Stays with a primary until that fails it, as applications do. A standby refuses a write by itself, but
    // a read has to `confirm` each time, since the server may have come back as one.
    SqlAnswer on_primary(const std::function<SqlAnswer(Instant)>& statement, bool confirm = false) {
        const Instant deadline = Clock::now() + timeout_;
        if (confirm || !settled_) {
            settled_ = false;
            if (SqlAnswer found = find_primary(deadline); !found.ok()) {
                return found;
            }
        }
        SqlAnswer answer = statement(deadline);
        settled_ = answer.ok() || answer.met_conflict();
        failed_ = !settled_;
        return answer;
    }

    Duration timeout_;
    bool reads_standby_;
    std::string isolation_;  // in SQL
    std::vector<PostgresConnection> servers_;
    std::size_t current_ = 0;
    std::string mark_reached_;
    bool settled_ = false;  // the primary served the last statement
    bool failed_ = false;   // the present server has had its turn
};

}  // namespace

std::unique_ptr<Client> make_postgres_client(const Context& context, const std::string& node) {
    return std::make_unique<PostgresClient>(context, node);
}

}  // namespace failover
