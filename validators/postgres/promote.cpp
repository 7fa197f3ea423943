// A standby inherits synchronous_standby_names, so once promoted it acknowledges nothing until it has a
// standby of its own. Promote therefore empties that setting, as an operator would, and healing puts it back.
#include <fmt/core.h>

#include <failover/postgres/connection.hpp>
#include <failover/postgres/postgres.hpp>

namespace failover {
namespace {

class Promote final : public Action {
public:
    explicit Promote(ActionCall call)
        : call_(std::move(call)),
          server_(std::move(postgres_connections(call_.context, call_.nodes.at(0))[0])) {}

    std::string doing(const std::string& whom) const override { return "promoting " + whom; }

    Proof inject(const std::stop_token& stop) override {
        const Instant began = Clock::now();
        deadline_ = began + call_.timeout;
        const SqlAnswer before = must("select pg_is_in_recovery(), pg_last_wal_receive_lsn()");
        if (before.value(0) != "t") {
            throw std::runtime_error(server_.node() + " is not a standby");
        }
        must("select pg_promote(false)");
        await("select pg_is_in_recovery()", "f", "it is still a standby", stop);
        Json evidence{{"received_lsn", before.value(1)},
                      {"wal_file", must("select pg_walfile_name(pg_current_wal_lsn())").value()},
                      {"took_ms", since(began).count()}};
        if (call_.params.text("synchronous") == "suspend") {
            suspend(stop);
        }
        if (!restore_.empty()) {
            evidence["suspended_standby_names"] = names_;
        }
        return {true, evidence};
    }

    // The server may be down through another fault of the task, so this keeps trying.
    Proof heal() override {
        if (restore_.empty()) {
            return {.proven = true};
        }
        deadline_ = Clock::now() + call_.timeout;
        std::string trouble;
        const auto restored = [&] {
            try {
                configure(restore_, names_, {});
                return true;
            } catch (const std::runtime_error& error) {
                trouble = error.what();
                return false;
            }
        };
        if (!wait_for(restored, call_.timeout, {}, 100ms)) {
            throw std::runtime_error(
                fmt::format("{}; to make replication synchronous again, run on {}: {}; {}", trouble,
                            server_.node(), restore_, reload));
        }
        return {true, {{"synchronous_standby_names", names_}}};
    }

private:
    static constexpr const char* reload = "select pg_reload_conf()";

    SqlAnswer must(const std::string& sql) {
        SqlAnswer answer = server_.run(sql, {}, deadline_);
        if (!answer.ok()) {
            throw std::runtime_error(fmt::format("postgres on {}: {}", server_.node(), answer.error));
        }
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

    void configure(const std::string& statement, const std::string& names, const std::stop_token& stop) {
        must(statement);
        must(reload);
        await("show synchronous_standby_names", names, "synchronous_standby_names did not change", stop);
    }

    // It is put back where it came from, or postgresql.conf would stay overridden for good.
    void suspend(const std::stop_token& stop) {
        const SqlAnswer setting = must(
            "select setting, quote_literal(setting), sourcefile like '%/postgresql.auto.conf' from "
            "pg_settings "
            "where name = 'synchronous_standby_names'");
        names_ = setting.value(0);
        if (names_.empty()) {
            return;
        }
        const std::string restore = setting.value(2) == "t"
                                        ? "alter system set synchronous_standby_names = " + setting.value(1)
                                        : "alter system reset synchronous_standby_names";
        const std::string empty = "alter system set synchronous_standby_names = ''";
        // A refusal leaves nothing to heal.
        if (const SqlAnswer answer = server_.run(empty, {}, deadline_); answer.outcome == Outcome::fail) {
            throw std::runtime_error(fmt::format("postgres on {}: {}", server_.node(), answer.error));
        }
        restore_ = restore;
        configure(empty, "", stop);
    }

    ActionCall call_;
    PostgresConnection server_;
    Instant deadline_;
    std::string names_;    // synchronous_standby_names, as it was
    std::string restore_;  // the statement that puts it back; empty if it was not touched
};

std::string promote_obstacle(const Context& /*context*/, const PlannedAction& action,
                             const Settings& /*params*/, const std::string& /*node*/) {
    if (action.service != "postgres") {
        return "it is for the service postgres";
    }
    const bool several =
        split(action.target).size() > 1 || contains(Strings{"all", "majority"}, action.target);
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
