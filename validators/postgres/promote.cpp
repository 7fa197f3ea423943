// A standby inherits synchronous_standby_names, so once promoted it acknowledges nothing until it has a
// standby of its own. Promote therefore empties that setting, as an operator would, and healing puts it back.
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include <failover/core/target.hpp>
#include <failover/postgres/connection.hpp>
#include <failover/postgres/postgres.hpp>
#include <failover/script/heal_journal.hpp>

namespace failover {
namespace {

// A shell word for the password that does not hold it.
std::string password_reference(const Settings& settings) {
    if (settings.given("client.password.file")) {
        return fmt::format(R"sh("$(LC_ALL=C sed -E 's/^\xEF\xBB\xBF//; s/^\s+|\s+$//g' {})")sh",
                           shell_quote(settings.path("client.password.file").string()));
    }
    constexpr std::string_view opening = "${env.";
    const std::string written = settings.written("client.password");
    if (!written.starts_with(opening)) {
        return "''";
    }
    const std::string name = written.substr(opening.size(), written.find('}') - opening.size());
    return fmt::format("\"$(printenv {})\"", shell_quote(name));
}

// For `failover heal`, which runs shell commands.
Script psql_script(const Context& context, const PostgresConnection& server, const Strings& statements) {
    std::string login = "connect_timeout=10";
    for (const auto& [keyword, value] : server.login()) {
        if (keyword != "password" && !value.empty()) {
            login += (std::ostringstream() << ' ' << keyword << '=' << std::quoted(value, '\'')).str();
        }
    }
    std::string command = fmt::format("PGPASSWORD={} psql -X -w -v ON_ERROR_STOP=1 -d {}",
                                      password_reference(context.settings), shell_quote(login));
    for (const std::string& statement : statements) {
        command += " -c " + shell_quote(statement);
    }
    return Script::of(context, "heal", escape_expansion(command), "postgres");
}

class Promote final : public Action {
public:
    explicit Promote(ActionCall call)
        : call_(std::move(call)),
          server_(std::move(postgres_connections(call_.context, call_.nodes.at(0))[0])),
          journal_(call_.context) {}

    std::string doing(const std::string& whom) const override { return "promoting " + whom; }

    // What can be undone comes first, so that a user who may not change the setting promotes nothing.
    Proof inject(const std::stop_token& stop) override {
        const Instant began = Clock::now();
        deadline_ = began + call_.timeout;
        if (call_.nodes.size() > 1) {
            throw std::runtime_error("it takes one node");
        }
        const SqlAnswer before = must("select pg_is_in_recovery(), pg_last_wal_receive_lsn()");
        if (before.value(0) != "t") {
            throw std::runtime_error(server_.node() + " is not a standby");
        }
        Json evidence{{"received_lsn", before.value(1)}};
        if (call_.params.text("synchronous") == "suspend") {
            suspend(stop);
            evidence["suspended_standby_names"] = names_;
        }
        must("select pg_promote(false)");
        await("select pg_is_in_recovery()", "f", "it is still a standby", stop);
        evidence["wal_file"] = must("select pg_walfile_name(pg_current_wal_lsn())").value();
        evidence["took_ms"] = since(began).count();
        return {true, evidence};
    }

    Proof heal() override {
        Proof proof{.proven = true};
        if (!restore_.empty()) {
            resume();
            proof.evidence["synchronous_standby_names"] = names_;
        }
        if (!call_.context.topology.traits.disposable) {
            journal_.remove(call_.id);
        }
        return proof;
    }

private:
    static constexpr const char* reload = "select pg_reload_conf()";

    void require(const SqlAnswer& answer) const {
        if (!answer.ok()) {
            throw std::runtime_error(fmt::format("postgres on {}: {}", server_.node(), answer.error));
        }
    }

    SqlAnswer must(const std::string& sql) {
        SqlAnswer answer = server_.run(sql, {}, deadline_);
        require(answer);
        return answer;
    }

    void await(const std::string& query, const std::string& wanted, const std::string& otherwise,
               const std::stop_token& stop) {
        // The last look still needs time for its answer.
        const Duration patience = between(Clock::now(), deadline_) * 9 / 10;
        if (!wait_for([&] { return must(query).value() == wanted; }, patience, stop)) {
            throw std::runtime_error(fmt::format("postgres on {}: {}", server_.node(), otherwise));
        }
    }

    void apply(const std::string& names, const std::stop_token& stop) {
        must(reload);
        await("show synchronous_standby_names", names, "synchronous_standby_names did not change", stop);
    }

    // The server may be down through another fault of the task, so this keeps trying.
    void resume() {
        deadline_ = Clock::now() + call_.timeout;
        while (true) {
            try {
                must(restore_);
                apply(names_, {});
                return;
            } catch (const std::runtime_error&) {
                if (Clock::now() + 200ms >= deadline_) {
                    throw;
                }
                sleep_for(100ms);
            }
        }
    }

    void suspend(const std::stop_token& stop) {
        const SqlAnswer setting = must(R"(
            select setting, quote_literal(setting), sourcefile like '%/postgresql.auto.conf'
            from pg_settings where name = 'synchronous_standby_names')");
        names_ = setting.value(0);
        if (names_.empty()) {
            return;
        }
        // It is put back where it came from, or postgresql.conf would stay overridden for good.
        const std::string restore = setting.value(2) == "t"
                                        ? "alter system set synchronous_standby_names = " + setting.value(1)
                                        : "alter system reset synchronous_standby_names";
        // A disposable cluster's servers do not outlive the campaign.
        if (!call_.context.topology.traits.disposable) {
            journal_.add({call_.id, "the suspension of synchronous replication on " + server_.node(),
                          psql_script(call_.context, server_, {restore, reload}), call_.timeout});
        }
        const SqlAnswer emptied =
            server_.run("alter system set synchronous_standby_names = ''", {}, deadline_);
        restore_ = emptied.outcome == Outcome::fail ? "" : restore;
        if (emptied.state == "0A000") {
            throw std::runtime_error(
                fmt::format("postgres on {}: {}; with allow_alter_system off, give Promote "
                            "synchronous=\"keep\"",
                            server_.node(), emptied.error));
        }
        require(emptied);
        apply("", stop);
    }

    ActionCall call_;
    PostgresConnection server_;
    HealJournal journal_;
    Instant deadline_;
    std::string names_;    // synchronous_standby_names, as it was
    std::string restore_;  // the statement that puts it back; empty if it was not touched
};

std::string promote_obstacle(const Context& /*context*/, const PlannedAction& action,
                             const Settings& /*params*/, const std::string& /*node*/) {
    if (action.service != "postgres") {
        return "it is for the service postgres";
    }
    const Target target = Target::parse(action.target);
    const bool several = target.selectors.size() > 1 || target.has(Selector::Kind::all) ||
                         target.has(Selector::Kind::majority);
    return several ? "it takes one node" : "";
}

}  // namespace

ActionType promote_action() {
    return {
        .name = "Promote",
        .help =
            "Makes a PostgreSQL standby a primary, for good. While it lasts, that one waits for no standby.",
        .kind = ActionClass::operation,
        .destructive = true,
        .default_target = "role:follower",
        .params =
            {{"synchronous",
              SettingType::choice,
              "suspend",
              "suspend: synchronous_standby_names is empty until the action ends; keep: it is left alone.",
              {"suspend", "keep"}}},
        .obstacle = promote_obstacle,
        .make = [](const ActionCall& call) { return std::make_unique<Promote>(call); },
    };
}

}  // namespace failover
