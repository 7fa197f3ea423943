#include <array>

#include <errmsg.h>
#include <fmt/core.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <failover/mysql/connection.hpp>
#include <failover/transport/handle.hpp>

namespace failover {
namespace {

// The errors that a server gives before it changes anything. Galera gives ER_UNKNOWN_COM_ERROR on a node that
// is not in the Primary component. Its ER_ERROR_DURING_COMMIT is not here, since the other nodes may have the
// transaction.
constexpr std::array<unsigned, 9> mysql_refusals{ER_UNKNOWN_COM_ERROR,
                                                 ER_OPTION_PREVENTS_STATEMENT,
                                                 ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION,
                                                 ER_DBACCESS_DENIED_ERROR,
                                                 ER_TABLEACCESS_DENIED_ERROR,
                                                 ER_SPECIFIC_ACCESS_DENIED_ERROR,
                                                 ER_PARSE_ERROR,
                                                 ER_DUP_ENTRY,
                                                 ER_DATA_TOO_LONG};

MYSQL* new_mysql_handle() {
    // The library's own set-up is not thread-safe, and a static's is.
    static const int failed = mysql_library_init(0, nullptr, nullptr);
    MYSQL* const handle = failed == 0 ? mysql_init(nullptr) : nullptr;
    if (handle == nullptr) {
        throw std::runtime_error("libmariadb cannot start");
    }
    return handle;
}

}  // namespace

std::string mysql_level_of(const Settings& settings) {
    const std::string level =
        settings.text(settings.given("mysql.level") ? "mysql.level" : "client.isolation");
    if (level.empty() || level.ends_with("serializable")) {
        return "serializable";
    }
    return level == "read-committed" ? "read committed" : "repeatable read";
}

bool MysqlAnswer::found_no_server() const {
    return code == CR_CONNECTION_ERROR && error.ends_with(fmt::format("({})", ECONNREFUSED));
}

bool MysqlAnswer::lacks_table() const {
    return code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR;
}

bool MysqlAnswer::met_conflict() const {
    return code == ER_LOCK_DEADLOCK || code == ER_CHECKREAD || code == ER_LOCK_WAIT_TIMEOUT;
}

std::map<std::string, std::string> MysqlAnswer::by_name() const {
    std::map<std::string, std::string> values;
    for (const Strings& row : rows) {
        values[row.at(0)] = row.at(1);
    }
    return values;
}

// One socket, and the call of libmariadb's non-blocking interface that is under way on it. The library keeps
// pointers to the members, so a Link never moves.
class MysqlConnection::Link {
public:
    // Starts to log in.
    Link(const Endpoint& endpoint, ClientOptions options)
        : options_(std::move(options)), host_(endpoint.present_host()) {
        const unsigned tcp = MYSQL_PROTOCOL_TCP;
        const unsigned no_local_files = 0;
        const my_bool yes = 1;
        mysql_options(handle_, MYSQL_OPT_NONBLOCK, nullptr);
        mysql_options(handle_, MYSQL_OPT_PROTOCOL, &tcp);
        mysql_options(handle_, MYSQL_OPT_LOCAL_INFILE, &no_local_files);
        if (options_.tls) {
            const auto or_null = [](const fs::path& file) { return file.empty() ? nullptr : file.c_str(); };
            mysql_ssl_set(handle_, or_null(options_.key), or_null(options_.cert), or_null(options_.ca),
                          nullptr, nullptr);
            mysql_options(handle_, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
        }
        awaited_ = mysql_real_connect_start(
            &logged_in_, handle_, host_.c_str(), options_.user.empty() ? "root" : options_.user.c_str(),
            options_.password.c_str(), nullptr, endpoint.port, nullptr, CLIENT_FOUND_ROWS);
        limit_silence();
    }

    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    // A call that is under way holds memory, so it is made to fail.
    ~Link() {
        const bool idle = awaited_ == 0;
        while (awaited_ != 0) {
            shutdown(socket(), SHUT_RDWR);
            resume(MYSQL_WAIT_TIMEOUT);
        }
        mysql_free_result(result_);
        if (!idle) {
            shutdown(socket(), SHUT_RDWR);
        }
        mysql_close(handle_);
    }

    bool busy() const { return awaited_ != 0; }
    // Whether TCP itself is still connecting.
    bool dialling() const { return call_ == Call::login && (awaited_ & MYSQL_WAIT_WRITE) != 0; }
    // Whether the last call, which has ended, left the connection unusable.
    bool broken() const { return logged_in_ == nullptr || socket() < 0 || is_library_error(); }

    // An idle server sends something only as it closes the connection.
    bool closed_by_server() const {
        pollfd watched{socket(), POLLIN};
        return poll(&watched, 1, 0) != 0;
    }

    void send(const std::string& sql) {
        sql_ = sql;
        call_ = Call::query;
        mysql_free_result(std::exchange(result_, nullptr));
        awaited_ = mysql_real_query_start(&query_status_, handle_, sql_.data(), sql_.size());
        fetch_rows_if_due();
    }

    // Returns whether the call has ended by `deadline`.
    bool await(Instant deadline) {
        while (busy() && Clock::now() < deadline) {
            const bool writing = (awaited_ & MYSQL_WAIT_WRITE) != 0;
            pollfd watched{socket(), static_cast<short>(writing ? POLLOUT : POLLIN)};
            if (poll(&watched, 1, static_cast<int>(milliseconds_until(deadline))) > 0) {
                resume(writing ? MYSQL_WAIT_WRITE : MYSQL_WAIT_READ);
                fetch_rows_if_due();
            }
        }
        return !busy();
    }

    // Of the call that has ended. It can be taken once.
    MysqlAnswer take_answer() {
        MysqlAnswer answer{.outcome = Outcome::ok, .code = mysql_errno(handle_)};
        if (answer.code != 0 || call_failed()) {
            const bool refused =
                contains(mysql_refusals, answer.code) || answer.lacks_table() || answer.met_conflict();
            answer.outcome = refused ? Outcome::fail : Outcome::info;
            answer.error = printable(mysql_error(handle_));
            return answer;
        }
        answer.matched = mysql_affected_rows(handle_);
        while (char* const* const fields = result_ == nullptr ? nullptr : mysql_fetch_row(result_)) {
            const unsigned long* const lengths = mysql_fetch_lengths(result_);
            Strings& row = answer.rows.emplace_back();
            for (unsigned column = 0; column < mysql_num_fields(result_); ++column) {
                row.push_back(fields[column] == nullptr ? "" : std::string(fields[column], lengths[column]));
            }
        }
        return answer;
    }

private:
    enum class Call { login, query, rows };

    int socket() const { return mysql_get_socket(handle_); }

    bool is_library_error() const {
        const unsigned code = mysql_errno(handle_);
        return (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || code >= CER_MIN_ERROR;
    }

    bool call_failed() const {
        return logged_in_ == nullptr || query_status_ != 0 || (call_ == Call::rows && result_ == nullptr);
    }

    // Only these options end the wait for a server that has vanished.
    void limit_silence() const {
        const auto set = [this](int level, int option, int value) {
            setsockopt(socket(), level, option, &value, sizeof value);
        };
        set(SOL_SOCKET, SO_KEEPALIVE, 1);
        set(IPPROTO_TCP, TCP_KEEPIDLE, 1);
        set(IPPROTO_TCP, TCP_KEEPINTVL, 1);
        set(IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>((options_.timeout + 3s).count()));
    }

    void resume(int event) {
        if (call_ == Call::login) {
            awaited_ = mysql_real_connect_cont(&logged_in_, handle_, event);
            limit_silence();  // each address of a host gets a new socket
        } else if (call_ == Call::query) {
            awaited_ = mysql_real_query_cont(&query_status_, handle_, event);
        } else {
            awaited_ = mysql_store_result_cont(&result_, handle_, event);
        }
    }

    void fetch_rows_if_due() {
        if (!busy() && call_ == Call::query && query_status_ == 0 && mysql_field_count(handle_) > 0) {
            call_ = Call::rows;
            awaited_ = mysql_store_result_start(&result_, handle_);
        }
    }

    ClientOptions options_;
    std::string host_;
    std::string sql_;
    MYSQL* handle_ = new_mysql_handle();
    Call call_ = Call::login;
    int awaited_ = 0;  // the MYSQL_WAIT_ events that the call needs; 0 once it has ended
    MYSQL* logged_in_ = nullptr;
    int query_status_ = 0;
    MYSQL_RES* result_ = nullptr;
};

MysqlConnection::MysqlConnection(const Context& context, Endpoint endpoint, bool catches_up)
    : endpoint_(std::move(endpoint)), options_(ClientOptions::from(context.settings)) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(options_.timeout).count();
    // wait_timeout ends the transaction of a client that has gone silent, which would otherwise keep its
    // locks.
    session_statements_ = {
        fmt::format(
            "set autocommit = 1, completion_type = 0, innodb_lock_wait_timeout = {}, wait_timeout = {}",
            seconds, 2 * seconds + 5),
        "set session transaction isolation level " + mysql_level_of(context.settings)};
    if (catches_up) {
        session_statements_.emplace_back("set wsrep_sync_wait = 15");
    }
}

MysqlConnection::MysqlConnection(MysqlConnection&&) noexcept = default;
MysqlConnection& MysqlConnection::operator=(MysqlConnection&&) noexcept = default;
MysqlConnection::~MysqlConnection() = default;

bool MysqlConnection::keep_alive(Instant deadline) {
    if (link_ && link_->await(deadline)) {
        run_in_session("select 1", deadline);
    }
    return link_ != nullptr;
}

void MysqlConnection::close() {
    link_.reset();
    session_ready_ = false;
    in_transaction_ = false;
}

MysqlAnswer MysqlConnection::make_ready(Instant deadline) {
    if (link_ && session_ready_ && !link_->await(deadline)) {
        return {Outcome::fail, "the previous statement has not ended"};
    }
    if (link_ && !link_->busy() && (link_->broken() || link_->closed_by_server())) {
        close();
    }
    roll_back(deadline);
    if (in_transaction_) {
        return {Outcome::fail, "the previous transaction has not ended"};
    }
    return session_ready_ ? MysqlAnswer{Outcome::ok} : set_up_session(deadline);
}

MysqlAnswer MysqlConnection::set_up_session(Instant deadline) {
    const auto unconnected = [](const MysqlAnswer& cause) {
        return MysqlAnswer{Outcome::fail, "cannot connect: " + cause.error, cause.code};
    };
    if (!link_) {
        link_ = std::make_unique<Link>(endpoint_, options_);
    }
    if (!link_->await(deadline)) {
        // TCP tries ever more seldom, so a new attempt finds a server that has come back sooner.
        if (link_->dialling()) {
            close();
        }
        return unconnected({.error = "timed out"});
    }
    if (link_->broken()) {
        const MysqlAnswer refusal = link_->take_answer();
        close();
        return unconnected(refusal);
    }
    for (const std::string& statement : session_statements_) {
        // A server without Galera has no wsrep_sync_wait.
        const MysqlAnswer answer = run_in_session(statement, deadline);
        const bool excused = answer.code == ER_UNKNOWN_SYSTEM_VARIABLE && statement.starts_with("set wsrep");
        if (!answer.ok() && !excused) {
            return unconnected(answer);
        }
    }
    session_ready_ = true;
    return {Outcome::ok};
}

MysqlAnswer MysqlConnection::run(const std::string& sql, Instant deadline) {
    const MysqlAnswer ready = make_ready(deadline);
    return ready.ok() ? run_in_session(sql, deadline) : ready;
}

MysqlAnswer MysqlConnection::begin(Instant deadline) {
    MysqlAnswer answer = make_ready(deadline);
    if (answer.ok()) {
        in_transaction_ = true;
        answer = run_in_session("start transaction", deadline);
    }
    return answer;
}

MysqlAnswer MysqlConnection::run_in_session(const std::string& sql, Instant deadline) {
    if (!link_ || link_->busy()) {
        return {Outcome::fail, link_ ? "the previous statement has not ended" : "the connection has ended"};
    }
    if (Clock::now() >= deadline) {
        return {Outcome::fail, "timed out"};
    }
    link_->send(sql);
    if (!link_->await(deadline)) {
        return {Outcome::info, "timed out"};
    }
    MysqlAnswer answer = link_->take_answer();
    if (link_->broken()) {
        close();
    }
    return answer;
}

MysqlAnswer MysqlConnection::commit(Instant deadline) {
    MysqlAnswer answer = run_in_session("commit", deadline);
    in_transaction_ = in_transaction_ && !answer.ok();
    return answer;
}

void MysqlConnection::roll_back(Instant deadline) {
    if (!in_transaction_) {
        return;
    }
    if (run_in_session("rollback", deadline).ok()) {
        in_transaction_ = false;
    } else if (link_ && !link_->busy() && Clock::now() < deadline) {
        close();  // the server refused, and the end of the connection also rolls back
    }
}

std::vector<MysqlConnection> mysql_connections(const Context& context, const std::string& node,
                                               bool catches_up) {
    std::vector<MysqlConnection> connections;
    for (const Endpoint& endpoint : context.topology.endpoints("mysql")) {
        if (node.empty() || endpoint.node == node) {
            connections.emplace_back(context, endpoint, catches_up);
        }
    }
    return connections;
}

}  // namespace failover
