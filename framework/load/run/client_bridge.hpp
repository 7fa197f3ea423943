// Lets the engine, which never blocks, drive a system's Client, which does. The bridge is a server on a
// private local socket: it reads "OPERATION KEY VALUE NODE" lines, and answers in Redis's protocol. So rates,
// time-outs and figures are the same as for any other sampler.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include <failover/core/client.hpp>
#include <failover/core/verdict.hpp>

namespace failover::load {

constexpr std::size_t most_client_connections = 1000;

// As System::client. Called from many threads.
using ClientFactory = std::function<std::unique_ptr<Client>(const std::string& node)>;

class ClientBridge {
public:
    // Each connection has a thread and clients of its own. Destruction waits for calls in progress.
    ClientBridge(ClientFactory factory, std::size_t connections);

    fs::path socket_path() const { return directory_ / "client"; }
    // The first exception of a client, as an error of the harness. From any thread.
    std::optional<Finding> trouble() const;

private:
    struct Session {
        std::atomic<bool> done = false;
        std::jthread thread;
    };

    void accept_connections(const std::stop_token& stop);
    void serve(const Descriptor& connection, const std::stop_token& stop);

    ClientFactory factory_;
    std::size_t most_sessions_;
    mutable std::mutex mutex_;
    std::optional<Finding> trouble_;  // under mutex_
    TempDir directory_;
    Descriptor listener_;
    std::list<Session> sessions_;
    std::jthread acceptor_;
};

}  // namespace failover::load
