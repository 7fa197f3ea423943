#include <libpq-fe.h>
#include <poll.h>

#include <failover/postgres/connection.hpp>
#include <failover/transport/handle.hpp>

namespace failover {
namespace {

std::string text_of(const char* text) {
    return text == nullptr ? "" : text;
}

// The first line, without the address that libpq puts in front.
std::string cause_in(const char* message) {
    constexpr std::string_view marker = "failed: ";
    const std::string line = text_of(message).substr(0, text_of(message).find('\n'));
    const std::size_t end = line.starts_with("connection to server") ? line.find(marker) : std::string::npos;
    return printable(end == std::string::npos ? line : line.substr(end + marker.size()));
}

SqlAnswer answer_in(const PGresult* result) {
    SqlAnswer answer{Outcome::ok};
    if (PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK) {
        for (int row = 0; row < PQntuples(result); ++row) {
            answer.rows.emplace_back();
            for (int column = 0; column < PQnfields(result); ++column) {
                answer.rows.back().emplace_back(PQgetvalue(result, row, column));
            }
        }
        return answer;
    }
    // The classes of error that are raised before a commit: unsupported, constraint, read-only, syntax or
    // permission. A conflict may be raised by the commit itself, which then rolls back.
    static const Strings refusals{"0A", "23", "25", "42"};
    answer.state = text_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    answer.outcome = contains(refusals, answer.state.substr(0, 2)) || answer.met_conflict() ? Outcome::fail
                                                                                            : Outcome::info;
    answer.error = cause_in(answer.state.empty() ? PQresultErrorMessage(result)
                                                 : PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    return answer;
}

// Keys hold no comma.
const std::string among_keys = " where key = any(string_to_array($1, ','))";

}  // namespace

PostgresConnection::PostgresConnection(const Context& context, const Endpoint& endpoint)
    : node_(endpoint.node), connection_(nullptr, PQfinish) {
    const ClientOptions options = ClientOptions::from(context.settings);
    std::string mode = context.settings.text("postgres.sslmode");
    if (mode.empty()) {
        mode = options.tls ? "verify-full" : "prefer";
    }
    // With authorities named, libpq verifies the certificate in every mode.
    const bool verifies = mode.starts_with("verify");
    login_ = {
        {"host", endpoint.present_host()},
        {"port", std::to_string(endpoint.port)},
        {"dbname", context.settings.text("postgres.database")},
        {"user", options.user.empty() ? "postgres" : options.user},
        {"password", options.password},
        {"application_name", "failover"},
        {"target_session_attrs", "any"},
        {"sslmode", mode},
        {"sslrootcert", options.ca.empty() && verifies ? "/etc/ssl/certs/ca-certificates.crt" : options.ca},
        {"sslcert", options.cert},
        {"sslkey", options.key},
        // Only these end the wait for a server that has vanished.
        {"keepalives_idle", "1"},
        {"keepalives_interval", "1"},
        {"tcp_user_timeout", std::to_string((options.timeout + 3s).count())},
    };
}

bool PostgresConnection::await(short readiness, Instant deadline) {
    pollfd socket{PQsocket(connection_.get()), readiness};
    while (Clock::now() < deadline) {
        if (poll(&socket, 1, static_cast<int>(milliseconds_until(deadline))) > 0) {
            return true;
        }
    }
    return false;
}

std::string PostgresConnection::connect(Instant deadline) {
    std::vector<const char*> keywords;
    std::vector<const char*> values;
    for (const auto& [keyword, value] : login_) {
        keywords.push_back(keyword.c_str());
        values.push_back(value.c_str());
    }
    keywords.push_back(nullptr);
    connection_.reset(PQconnectStartParams(keywords.data(), values.data(), 0));
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    for (auto step = PGRES_POLLING_WRITING; step != PGRES_POLLING_OK;
         step = PQconnectPoll(connection_.get())) {
        if (PQstatus(connection_.get()) == CONNECTION_BAD) {
            return "cannot connect: " + cause_in(PQerrorMessage(connection_.get()));
        }
        if (!await(step == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
            connection_.reset();
            return "cannot connect: timed out";
        }
    }
    PQsetnonblocking(connection_.get(), 1);
    return {};
}

// Success is believed only once the server says that it is ready again, which is after the commit.
std::optional<SqlAnswer> PostgresConnection::collect(Instant deadline) {
    PGconn* const connection = connection_.get();
    SqlAnswer answer{Outcome::ok};
    while (true) {
        const bool sending = PQflush(connection) == 1;
        if (PQconsumeInput(connection) == 0) {
            answer = answer.ok() ? SqlAnswer{Outcome::info, cause_in(PQerrorMessage(connection))} : answer;
            connection_.reset();
            return answer;
        }
        while (PQisBusy(connection) == 0) {
            const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQgetResult(connection), PQclear);
            if (!result) {
                return answer;
            }
            answer = answer.ok() ? answer_in(result.get()) : answer;
        }
        if (!await(sending ? POLLIN | POLLOUT : POLLIN, deadline)) {
            return std::nullopt;
        }
    }
}

SqlAnswer PostgresConnection::run(const std::string& sql, const Strings& parameters, Instant deadline) {
    // A server that has closed the connection meanwhile left a last message. This reads that, and collect()
    // then finds the end.
    PQconsumeInput(connection_.get());
    if (PQstatus(connection_.get()) == CONNECTION_OK && !collect(deadline)) {
        return {Outcome::fail, "the previous statement has not ended"};
    }
    roll_back(deadline);
    if (PQstatus(connection_.get()) == CONNECTION_OK &&
        PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) {
        return {Outcome::fail, "the previous transaction has not ended"};
    }
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
        if (std::string error = connect(deadline); !error.empty()) {
            return {Outcome::fail, std::move(error)};
        }
    }
    return send(sql, parameters, deadline);
}

SqlAnswer PostgresConnection::run_in_transaction(const std::string& sql, const Strings& parameters,
                                                 Instant deadline) {
    return PQtransactionStatus(connection_.get()) == PQTRANS_INTRANS
               ? send(sql, parameters, deadline)
               : SqlAnswer{Outcome::fail, "the transaction has ended"};
}

void PostgresConnection::roll_back(Instant deadline) {
    const PGTransactionStatusType status = PQtransactionStatus(connection_.get());
    if (status == PQTRANS_INTRANS || status == PQTRANS_INERROR) {
        send("rollback", {}, deadline);
    }
}

SqlAnswer PostgresConnection::send(const std::string& sql, const Strings& parameters, Instant deadline) {
    std::vector<const char*> values;
    values.reserve(parameters.size());
    for (const std::string& parameter : parameters) {
        values.push_back(parameter.c_str());
    }
    if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                          values.data(), nullptr, nullptr, 0) == 0) {
        SqlAnswer unsent{Outcome::info, cause_in(PQerrorMessage(connection_.get()))};
        connection_.reset();
        return unsent;
    }
    return collect(deadline).value_or(SqlAnswer{Outcome::info, "timed out"});
}

SqlAnswer PostgresConnection::create_table(Instant deadline) {
    return run("create table if not exists failover_keys (key text primary key, value text not null)", {},
               deadline);
}

SqlAnswer PostgresConnection::put(const std::string& key, const std::string& value, Instant deadline) {
    const std::string upsert =
        "insert into failover_keys values ($1, $2) on conflict (key) do update set value = $2";
    SqlAnswer answer = run(upsert, {key, value}, deadline);
    if (!answer.lacks_table()) {
        return answer;
    }
    answer = create_table(deadline);
    return answer.ok() ? run(upsert, {key, value}, deadline) : SqlAnswer{Outcome::fail, answer.error};
}

SqlAnswer PostgresConnection::fetch(const Strings& keys, Instant deadline) {
    const SqlAnswer answer =
        run("select key, value from failover_keys" + among_keys, {join(keys, ",")}, deadline);
    return answer.lacks_table() ? SqlAnswer{Outcome::ok} : answer;
}

SqlAnswer PostgresConnection::replace(const std::string& key, const std::string& expected,
                                      const std::string& value, Instant deadline) {
    return run("update failover_keys set value = $3 where key = $1 and value = $2 returning key",
               {key, expected, value}, deadline);
}

SqlAnswer PostgresConnection::erase(const Strings& keys, Instant deadline) {
    return run("delete from failover_keys" + among_keys + " returning key", {join(keys, ",")}, deadline);
}

std::vector<PostgresConnection> postgres_connections(const Context& context, const std::string& node) {
    std::vector<PostgresConnection> connections;
    for (const Endpoint& endpoint : context.topology.endpoints("postgres")) {
        if (node.empty() || endpoint.node == node) {
            connections.emplace_back(context, endpoint);
        }
    }
    return connections;
}

}  // namespace failover
