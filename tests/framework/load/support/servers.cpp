#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <failover/load/workers/sockets.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

Command redis_command(const TempDir& directory, int port, const Strings& options) {
    Command command{
        .argv = {"redis-server", "--bind", "127.0.0.1", "--port", std::to_string(port), "--save", ""},
        .directory = directory.path()};
    command.argv.insert(command.argv.end(), options.begin(), options.end());
    return command;
}

}  // namespace

int unused_port() {
    return port_of(listen_at("127.0.0.1", 0));
}

void await_port(int port) {
    const auto accepts = [&] {
        try {
            return static_cast<bool>(connect_to("127.0.0.1", port, 1s));
        } catch (const std::system_error&) {
            return false;
        }
    };
    if (!wait_for(accepts, 30s)) {
        throw std::runtime_error(fmt::format("nothing listens at port {}", port));
    }
}

Nginx::Nginx(const std::string& directives, bool tls) {
    if (tls) {
        run_command({.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                              "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=localhost", "-addext",
                              "subjectAltName=DNS:localhost", "-keyout", "key.pem", "-out", "cert.pem"},
                     .directory = directory_.path()},
                    30s);
    }
    write_file(directory_ / "nginx.conf",
               fmt::format(R"(
        daemon off; master_process off; pid nginx.pid;
        events {{ worker_connections 1000; }}
        http {{
            client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
            uwsgi_temp_path tmp; scgi_temp_path tmp;
            log_format brief '$request_method $request_uri';
            access_log access.log brief;
            server {{ listen {} {}; location / {{ return 200 ok; }} {} }}
        }})",
                           address(), tls ? "ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem" : "",
                           directives));
    start();
}

void Nginx::start() {
    process_.emplace(
        Command{.argv = {"nginx", "-p", directory_.path(), "-c", "nginx.conf", "-e", "stderr"}, .errors = 2});
    await_port(port_);
}

void Nginx::await_requests(std::size_t count) const {
    if (!wait_for([&] { return log().size() >= count; }, 30s)) {
        throw std::runtime_error(fmt::format("nginx got {} requests, and not {}", log().size(), count));
    }
}

RedisServer::RedisServer(const Strings& options) : process_(redis_command(directory_, port_, options)) {
    await_port(port_);
}

std::string RedisServer::ask(const Strings& arguments) const {
    Command command{.argv = {"redis-cli", "-p", std::to_string(port_)}};
    command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
    return std::string(trim(run_program(command).out));
}

std::string TcpServer::Peer::read() {
    std::string bytes(65536, '\0');
    const ssize_t size = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    reset_ |= size < 0;
    bytes.resize(std::max<ssize_t>(size, 0));
    return bytes;
}

bool TcpServer::Peer::write(std::string_view bytes) {
    reset_ |= send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0;
    return !reset_;
}

TcpServer::TcpServer(std::function<void(Peer&)> serve) : listener_(listen_at("127.0.0.1", 0)) {
    acceptor_ = std::jthread([this, serve = std::move(serve)](const std::stop_token& stop) {
        std::vector<std::jthread> threads;
        pollfd watched{.fd = listener_.get(), .events = POLLIN};
        while (poll(&watched, 1, 20) > 0 || !stop.stop_requested()) {
            if (watched.revents != 0) {
                ++connections_;
                threads.emplace_back([&, socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)] {
                    Peer peer{Descriptor(socket)};
                    serve(peer);
                    resets_ += peer.was_reset() ? 1 : 0;
                });
            }
        }
    });
}

std::string TcpServer::address() const {
    return "127.0.0.1:" + std::to_string(port_of(listener_));
}

int TcpServer::connections() {
    acceptor_ = {};
    return connections_;
}

int TcpServer::resets() {
    acceptor_ = {};
    return resets_;
}

}  // namespace failover::load
