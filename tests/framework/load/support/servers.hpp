// Servers on loopback for the load's tests. Each ends with its object.
#pragma once

#include <atomic>
#include <thread>

#include <tests/support/testing.hpp>

namespace failover::load {

int unused_port();
// Throws unless something soon accepts connections at `port`.
void await_port(int port);

// A real nginx in one process, which answers "ok" at / and logs "METHOD URI" for each request.
class Nginx {
public:
    // `directives` go into its server block. With `tls` its certificate, for localhost, is its own authority.
    explicit Nginx(const std::string& directives = "", bool tls = false);

    void start();
    void kill() { process_.reset(); }
    void signal(int number) { process_->signal(number); }

    std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
    std::string url(const std::string& path = "/") const { return "http://" + address() + path; }
    int port() const { return port_; }
    fs::path certificate() const { return directory_ / "cert.pem"; }
    Strings log() const { return split(read_file(directory_ / "access.log"), '\n'); }
    // Throws unless that many are soon in its log.
    void await_requests(std::size_t count) const;

private:
    TempDir directory_;
    int port_ = unused_port();
    std::optional<Subprocess> process_;
};

class RedisServer {
public:
    explicit RedisServer(const Strings& options = {});

    std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
    // What redis-cli prints.
    std::string ask(const Strings& arguments) const;

private:
    TempDir directory_;
    int port_ = unused_port();
    Subprocess process_;
};

// Calls `serve` with each connection, in a thread of its own, and then closes it.
class TcpServer {
public:
    class Peer {
    public:
        explicit Peer(Descriptor socket) : socket_(std::move(socket)) {}

        // What one read brings. Empty once the client has closed, or has reset the connection.
        std::string read();
        bool write(std::string_view bytes);
        bool was_reset() const { return reset_; }

    private:
        Descriptor socket_;
        bool reset_ = false;
    };

    explicit TcpServer(std::function<void(Peer&)> serve);

    std::string address() const;
    // Both wait until the server has caught up with its clients, and end it.
    int connections();
    int resets();

private:
    Descriptor listener_;
    std::atomic<int> connections_ = 0;
    std::atomic<int> resets_ = 0;
    std::jthread acceptor_;
};

}  // namespace failover::load
