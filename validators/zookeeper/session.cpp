#include <array>
#include <condition_variable>
#include <future>
#include <mutex>

#include <zookeeper/zookeeper.h>

#include <failover/zookeeper/session.hpp>

namespace failover {
namespace {

using Status = ZooAnswer::Status;
using Promise = std::promise<ZooAnswer>;

constexpr int any_version = -1;

ZooAnswer answer_of(int code) {
    switch (code) {
        case ZOK:
            return {Status::done};
        case ZNONODE:
            return {Status::absent, "no such znode"};
        case ZNODEEXISTS:
            return {Status::exists, "the znode exists"};
        case ZNOAUTH:
            return {Status::refused, "not permitted by the znode's ACL; see client.user and its password"};
        case ZBADVERSION:
        case ZNOTEMPTY:
        case ZNOCHILDRENFOREPHEMERALS:
        case ZNOTREADONLY:
        case ZTHROTTLEDOP:
            return {Status::refused, zerror(code)};
        default:
            return {Status::unknown, zerror(code)};
    }
}

// The library calls one of the following once for each request that it accepted, at the latest on closing.
void deliver(const void* promise, ZooAnswer answer) {
    std::unique_ptr<Promise>(static_cast<Promise*>(const_cast<void*>(promise)))->set_value(std::move(answer));
}

void on_done(int code, const void* promise) {
    deliver(promise, answer_of(code));
}

void on_path(int code, const char* /*path*/, const void* promise) {
    on_done(code, promise);
}

void on_stat(int code, const Stat* /*stat*/, const void* promise) {
    on_done(code, promise);
}

void on_data(int code, const char* data, int size, const Stat* stat, const void* promise) {
    ZooAnswer answer = answer_of(code);
    if (answer.done() && size > 0) {
        answer.data.assign(data, size);
    }
    answer.version = answer.done() ? stat->version : 0;
    deliver(promise, std::move(answer));
}

void on_children(int code, const String_vector* names, const void* promise) {
    ZooAnswer answer = answer_of(code);
    if (answer.done()) {
        answer.children.assign(names->data, names->data + names->count);
    }
    deliver(promise, std::move(answer));
}

// The library writes a transaction's results when they arrive, which may be after the caller has given up.
struct Transaction {
    const void* promise;
    std::array<zoo_op_result_t, 2> results{};
    Stat stat{};
};

void on_transaction(int code, const void* transaction) {
    const std::unique_ptr<const Transaction> owned(static_cast<const Transaction*>(transaction));
    on_done(code, owned->promise);
}

int size_of(const std::string& data) {
    return static_cast<int>(data.size());
}

}  // namespace

Outcome ZooAnswer::outcome() const {
    return done() ? Outcome::ok : status == Status::unknown ? Outcome::info : Outcome::fail;
}

struct ZooSession::Handle {
    zhandle_t* zoo = nullptr;  // null if no host could be resolved
    const ACL_vector* acl = &ZOO_OPEN_ACL_UNSAFE;

    std::mutex mutex;  // the library's thread writes the following
    std::condition_variable changed;
    std::optional<Instant> disconnected = Clock::now();

    static void on_event(zhandle_t* /*zoo*/, int /*type*/, int state, const char* /*path*/, void* context) {
        Handle& handle = *static_cast<Handle*>(context);
        const std::scoped_lock lock(handle.mutex);
        if (state == ZOO_CONNECTED_STATE) {
            handle.disconnected.reset();
        } else if (!handle.disconnected) {
            handle.disconnected = Clock::now();
        }
        handle.changed.notify_all();
    }

    bool ended() const { return zoo == nullptr || is_unrecoverable(zoo) != ZOK; }

    // A request that waited in the library for a connection could not be told from one that was sent.
    std::string await_connection(Instant deadline) {
        std::unique_lock lock(mutex);
        if (!changed.wait_until(lock, deadline, [this] { return !disconnected || ended(); })) {
            return "no session: the server is down, or has no quorum, or is at its maxClientCnxns";
        }
        return zoo == nullptr ? "cannot resolve the server's address"
               : ended()      ? "the session has ended"
                              : "";
    }

    std::vector<ZooAnswer> ask(const Strings& paths, Instant deadline,
                               const std::function<int(const char* path, const void* promise)>& send) {
        if (const std::string obstacle = await_connection(deadline); !obstacle.empty()) {
            return {paths.size(), {Status::refused, obstacle}};
        }
        std::vector<std::future<ZooAnswer>> pending;
        for (const std::string& path : paths) {
            auto* const promise = new Promise;
            pending.push_back(promise->get_future());
            if (const int code = send(path.c_str(), promise); code != ZOK) {
                deliver(promise, {Status::refused, zerror(code)});
            }
        }
        std::vector<ZooAnswer> answers;
        for (std::future<ZooAnswer>& answer : pending) {
            const bool in_time = answer.wait_until(deadline) == std::future_status::ready;
            answers.push_back(in_time ? answer.get() : ZooAnswer{Status::unknown, "timed out"});
        }
        return answers;
    }
};

ZooSession::ZooSession(const std::string& hosts, const ClientOptions& options, Duration session_timeout)
    : handle_(std::make_unique<Handle>()) {
    // Below its lowest level, the library stops writing each lost connection to standard error.
    static std::once_flag silenced;
    std::call_once(silenced, zoo_set_debug_level, ZooLogLevel{});
    handle_->zoo = zookeeper_init(hosts.c_str(), Handle::on_event, static_cast<int>(session_timeout.count()),
                                  nullptr, handle_.get(), ZOO_NO_LOG_CLIENTENV);
    if (handle_->zoo == nullptr) {
        return;
    }
    // It would otherwise ask the resolver around every request.
    zoo_set_servers_resolution_delay(handle_->zoo, -1);
    if (!options.user.empty()) {
        const std::string login = options.user + ':' + options.password;
        zoo_add_auth(handle_->zoo, "digest", login.data(), size_of(login), nullptr, nullptr);
        handle_->acl = &ZOO_CREATOR_ALL_ACL;
    }
}

ZooSession::~ZooSession() {
    zookeeper_close(handle_->zoo);
}

bool ZooSession::ended() const {
    return handle_->ended();
}

Duration ZooSession::disconnected_for() const {
    const std::scoped_lock lock(handle_->mutex);
    return handle_->disconnected ? since(*handle_->disconnected) : 0ms;
}

Duration ZooSession::session_timeout() const {
    return Duration(zoo_recv_timeout(handle_->zoo));
}

ZooAnswer ZooSession::create(const std::string& path, const std::string& data, Instant deadline,
                             Lifetime lifetime) {
    const int mode = lifetime == Lifetime::ephemeral ? ZOO_EPHEMERAL : ZOO_PERSISTENT;
    return handle_->ask({path}, deadline, [&](const char* znode, const void* promise) {
        return zoo_acreate(handle_->zoo, znode, data.data(), size_of(data), handle_->acl, mode, on_path,
                           promise);
    })[0];
}

ZooAnswer ZooSession::set(const std::string& path, const std::string& data, Instant deadline) {
    return handle_->ask({path}, deadline, [&](const char* znode, const void* promise) {
        return zoo_aset(handle_->zoo, znode, data.data(), size_of(data), any_version, on_stat, promise);
    })[0];
}

ZooAnswer ZooSession::set_and_remove(const std::string& path, const std::string& data, int version,
                                     const std::string& child, Instant deadline) {
    return handle_->ask({path}, deadline, [&](const char* znode, const void* promise) {
        auto* const transaction = new Transaction{promise};
        std::array<zoo_op_t, 2> steps{};
        zoo_set_op_init(&steps.at(0), znode, data.data(), size_of(data), version, &transaction->stat);
        zoo_delete_op_init(&steps.at(1), child.c_str(), any_version);
        const int code = zoo_amulti(handle_->zoo, steps.size(), steps.data(), transaction->results.data(),
                                    on_transaction, transaction);
        if (code != ZOK) {
            delete transaction;
        }
        return code;
    })[0];
}

ZooAnswer ZooSession::children(const std::string& path, Instant deadline) {
    return handle_->ask({path}, deadline, [&](const char* znode, const void* promise) {
        return zoo_aget_children(handle_->zoo, znode, 0, on_children, promise);
    })[0];
}

ZooAnswer ZooSession::sync(const std::string& path, Instant deadline) {
    return handle_->ask({path}, deadline, [&](const char* znode, const void* promise) {
        return zoo_async(handle_->zoo, znode, on_path, promise);
    })[0];
}

std::vector<ZooAnswer> ZooSession::get_all(const Strings& paths, Instant deadline) {
    return handle_->ask(paths, deadline, [&](const char* znode, const void* promise) {
        return zoo_aget(handle_->zoo, znode, 0, on_data, promise);
    });
}

std::vector<ZooAnswer> ZooSession::remove_all(const Strings& paths, Instant deadline) {
    return handle_->ask(paths, deadline, [&](const char* znode, const void* promise) {
        return zoo_adelete(handle_->zoo, znode, any_version, on_done, promise);
    });
}

ZooSession& ZooServer::session() {
    // The library pauses for a sixtieth of this between attempts to connect.
    const Duration timeout = std::max<Duration>(6s, 2 * options_.timeout);
    // A server that has lost data turns away a session that has seen more, and never says that it expired.
    if (!session_ || session_->ended() || session_->disconnected_for() > timeout) {
        session_ = std::make_unique<ZooSession>(endpoint_.authority(), options_, timeout);
    }
    return *session_;
}

}  // namespace failover
