// Sessions with ZooKeeper whose every call ends by a deadline. Each object belongs to one thread.
#pragma once

#include <memory>

#include <failover/core/client.hpp>
#include <failover/core/topology.hpp>

namespace failover {

struct ZooAnswer {
    enum class Status {
        done,
        absent,   // the znode, or for `create` its parent
        exists,   // for `create`
        refused,  // for another reason, or never sent
        unknown,
    };

    Status status = Status::unknown;
    std::string error;
    std::string data;
    Strings children;
    int version = 0;  // of the data that `get` gave

    bool done() const { return status == Status::done; }
    Outcome outcome() const;
};

// One session. The library reconnects it until it has expired.
class ZooSession {
public:
    enum class Lifetime { persistent, ephemeral };

    // `hosts` is "host:port,host:port". With a user, it logs in by digest and creates znodes for that user
    // only.
    ZooSession(const std::string& hosts, const ClientOptions& options, Duration session_timeout);
    ZooSession(const ZooSession&) = delete;
    ZooSession& operator=(const ZooSession&) = delete;
    // Takes up to 1.5 s if the server is connected and silent.
    ~ZooSession();

    // It has expired, or could never begin.
    bool ended() const;
    // Zero while it is connected.
    Duration disconnected_for() const;
    // What the server granted, once connected.
    Duration session_timeout() const;

    ZooAnswer create(const std::string& path, const std::string& data, Instant deadline,
                     Lifetime lifetime = Lifetime::persistent);
    ZooAnswer set(const std::string& path, const std::string& data, Instant deadline);
    // Sets the data if the znode has `version`, and removes `child`. Both happen, or neither.
    ZooAnswer set_and_remove(const std::string& path, const std::string& data, int version,
                             const std::string& child, Instant deadline);
    ZooAnswer get(const std::string& path, Instant deadline) { return get_all({path}, deadline).front(); }
    ZooAnswer remove(const std::string& path, Instant deadline) {
        return remove_all({path}, deadline).front();
    }
    ZooAnswer children(const std::string& path, Instant deadline);
    ZooAnswer sync(const std::string& path, Instant deadline);
    // Both send every request before they wait for the first answer.
    std::vector<ZooAnswer> get_all(const Strings& paths, Instant deadline);
    std::vector<ZooAnswer> remove_all(const Strings& paths, Instant deadline);

private:
    struct Handle;

    std::unique_ptr<Handle> handle_;
};

// One server, with a session that is begun when first needed and replaced when it is over.
class ZooServer {
public:
    ZooServer(Endpoint endpoint, ClientOptions options)
        : endpoint_(std::move(endpoint)), options_(std::move(options)) {}

    const std::string& node() const { return endpoint_.node; }
    const Endpoint& endpoint() const { return endpoint_; }
    // Valid until the next call.
    ZooSession& session();
    void disconnect() { session_.reset(); }

private:
    Endpoint endpoint_;
    ClientOptions options_;
    std::unique_ptr<ZooSession> session_;
};

}  // namespace failover
