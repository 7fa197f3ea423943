#include <fmt/core.h>
#include <netinet/tcp.h>

#include <failover/base/addresses.hpp>
#include <failover/base/error.hpp>
#include <failover/load/workers/sockets.hpp>

namespace failover::load {
namespace {

Descriptor stream_socket(const addrinfo& address) {
    Descriptor made(check_errno(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
    const int on = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return made;
}

}  // namespace

std::string numeric_address(const std::string& host) {
    const AddressList address = tcp_addresses(host, 0);
    return failover::numeric_address(address->ai_addr, address->ai_addrlen);
}

Descriptor listen_at(const std::string& host, int port) {
    const AddressList address = tcp_addresses(host, port);
    Descriptor listener = stream_socket(*address);
    check_errno(bind(listener.get(), address->ai_addr, address->ai_addrlen), "cannot listen at " + host);
    check_errno(listen(listener.get(), SOMAXCONN), "listen");
    return listener;
}

int port_of(const Descriptor& socket) {
    // IPv4 keeps its port in the same place.
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    check_errno(getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
    return ntohs(address.sin6_port);
}

Descriptor connect_to(const std::string& host, int port, std::chrono::seconds timeout) {
    const AddressList address = tcp_addresses(host, port);
    Descriptor connection = stream_socket(*address);
    const timeval limit{.tv_sec = timeout.count()};
    setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    check_errno(connect(connection.get(), address->ai_addr, address->ai_addrlen),
                fmt::format("cannot connect to port {} of {}", port, host));
    return connection;
}

}  // namespace failover::load
