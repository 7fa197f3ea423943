#include <set>

#include <failover/mysql/mysql.hpp>
#include <failover/mysql/table.hpp>
#include <failover/transport/server_choice.hpp>
#include <failover/workload/transactions.hpp>

namespace failover {
namespace {

// A transaction of the workloads `list-append` and `bank`, with a statement for each step.
class MysqlTransaction final : public workload::KeyTransaction {
public:
    MysqlTransaction(MysqlConnection& server, const MysqlTable& table, Instant deadline)
        : server_(server), table_(table), deadline_(deadline) {}

    // Leaves the request's answer in `result`. Anything that goes wrong before the commit is sent is a
    // `fail`.
    MysqlAnswer run(const Request& request, Json& result) {
        try {
            require(server_.begin(deadline_));
            result = workload::take_steps(request, *this);
            return server_.commit(deadline_);
        } catch (const workload::TransactionAborted& error) {
            MysqlAnswer aborted{Outcome::fail, error.what(), code_};
            server_.roll_back(deadline_);
            if (aborted.lacks_table()) {
                table_.create(server_, deadline_);
            }
            return aborted;
        }
    }

    std::optional<std::string> get(const std::string& key) override {
        const MysqlAnswer answer = step(table_.fetch({key}));
        return answer.rows.empty() ? std::nullopt : std::optional(answer.value(1));
    }

    void put(const std::string& key, const std::string& value) override { step(table_.put(key, value)); }

    void append(const std::string& key, const std::string& element) override {
        step(table_.append(key, element));
    }

private:
    MysqlAnswer step(const std::string& sql) { return require(server_.run_in_session(sql, deadline_)); }

    MysqlAnswer require(MysqlAnswer answer) {
        if (!answer.ok()) {
            code_ = answer.code;
            throw workload::TransactionAborted(answer.error);
        }
        return answer;
    }

    MysqlConnection& server_;
    const MysqlTable& table_;
    Instant deadline_;
    unsigned code_ = 0;  // of the error that aborted it
};

// Every Galera node takes writes, so a client that is not pinned stays with any until that fails it.
class MysqlClient final : public Client {
public:
    MysqlClient(const Context& context, const std::string& node)
        : timeout_(context.settings.duration("client.timeout")),
          reads_lock_(mysql_level_of(context.settings) == "serializable"),
          table_(context.settings),
          servers_(mysql_connections(context, node)),
          caught_up_(mysql_connections(context, node, true)) {}

    Reply invoke(const Request& request) override {
        if (!workload::is_transaction(request.f)) {
            return Client::invoke(request);
        }
        const Instant until = deadline();
        if (const MysqlAnswer rows = add_rows_of_lists(request, until); !rows.ok() && !rows.lacks_table()) {
            return reply({Outcome::fail, rows.error, rows.code});
        }
        Json result;
        Reply answer = reply(MysqlTransaction(server(), table_, until).run(request, result));
        answer.result = answer.outcome == Outcome::ok ? std::move(result) : Json();
        return answer;
    }

    Reply write(const std::string& key, const std::string& value) override {
        return reply(table_.write(server(), key, value, deadline()));
    }

    Reply read(const std::string& key) override {
        const MysqlAnswer answer = table_.read(server(), {key}, deadline());
        Reply result = reply(answer);
        if (!answer.ok()) {
            result.outcome = Outcome::fail;
        } else if (!answer.rows.empty()) {
            result.value = answer.value(1);
        }
        return result;
    }

    Reply remove(const std::string& key) override { return change(table_.erase({key}), "no such row"); }

    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        return change(table_.replace(key, expected, value), "the key holds another value");
    }

    Snapshot read_back(const Strings& keys) override {
        const MysqlAnswer answer = table_.read(caught_up_server(), keys, deadline());
        reply(answer);
        return answer.ok() ? Snapshot{.values = answer.by_name()} : Snapshot{.error = answer.error};
    }

    // A node catches up with the whole cluster before each read of its copy, and so passes any mark.
    Reply mark() override {
        const MysqlAnswer answer = caught_up_server().run(galera_status_query, deadline());
        Reply result = reply(answer);
        result.value = answer.by_name()["wsrep_last_committed"];
        return result;
    }

    Copy read_copy(const Strings& keys, const std::string& /*mark*/) override { return {read_back(keys)}; }

    // The summary describes a position only if the node was there both before and after it.
    Fingerprints fingerprints(const std::string& /*mark*/, Instant until) override {
        std::vector<MysqlAnswer> answers;
        for (const std::string& sql : Strings{galera_status_query, table_.summarize(), galera_status_query}) {
            if (!answers.emplace_back(caught_up_server().run(sql, until)).ok()) {
                return {.error = answers.back().error};
            }
        }
        const std::string before = answers[0].by_name()["wsrep_last_committed"];
        const bool stood_still = !before.empty() && before == answers[2].by_name()["wsrep_last_committed"];
        const std::string position = "transaction " + before + (stood_still ? "" : " on " + server().node());
        return {.values = {{"number of rows", position, answers[1].value(0)},
                           {"digest", position, answers[1].value(1)}}};
    }

    void discard(const Strings& keys) override {
        reply(caught_up_server().run(table_.erase(keys), deadline()));
    }

    void spread_out() override { choice_.spread("mysql", servers_.size()); }

private:
    Instant deadline() const { return Clock::now() + timeout_; }
    MysqlConnection& server() { return servers_.at(choice_.index()); }
    MysqlConnection& caught_up_server() { return caught_up_.at(choice_.index()); }

    // At SERIALIZABLE, a read of a missing row locks the gap where it would be. Such locks never wait for an
    // insert, so busy readers would keep every new list from being written, as if the server were down.
    MysqlAnswer add_rows_of_lists(const Request& request, Instant until) {
        constexpr std::size_t most_remembered = 1000;
        Strings keys = reads_lock_ && request.f == "txn" ? workload::keys_touched_by(request) : Strings();
        std::erase_if(keys, [this](const std::string& key) { return lists_with_rows_.contains(key); });
        if (keys.empty()) {
            return {Outcome::ok};
        }
        if (lists_with_rows_.size() > most_remembered) {
            lists_with_rows_.clear();
        }
        MysqlAnswer answer = server().run(table_.add_empty(keys), until);
        if (answer.ok()) {
            lists_with_rows_.insert(keys.begin(), keys.end());
        }
        return answer;
    }

    // Also leaves a server that did not serve.
    Reply reply(const MysqlAnswer& answer) {
        Reply result{.outcome = answer.outcome, .error = answer.error, .node = server().node()};
        if (answer.ok() || answer.met_conflict()) {
            choice_.note_answer();
        } else {
            choice_.move_on(servers_.size());
        }
        return result;
    }

    // A statement that fails unless it finds its row.
    Reply change(const std::string& sql, const std::string& otherwise) {
        const MysqlAnswer answer = server().run(sql, deadline());
        Reply result = reply(answer);
        if (answer.ok() && answer.matched == 0) {
            result.outcome = Outcome::fail;
            result.error = otherwise;
        }
        return result;
    }

    Duration timeout_;
    bool reads_lock_;
    std::set<std::string> lists_with_rows_;
    MysqlTable table_;
    // Tasks use the first, with the servers' own wsrep_sync_wait. The final read and the comparison use the
    // second.
    std::vector<MysqlConnection> servers_;
    std::vector<MysqlConnection> caught_up_;
    ServerChoice choice_;
};

}  // namespace

std::unique_ptr<Client> make_mysql_client(const Context& context, const std::string& node) {
    return std::make_unique<MysqlClient>(context, node);
}

}  // namespace failover
