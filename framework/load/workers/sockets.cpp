#include <array>
#include <memory>

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <failover/base/error.hpp>
#include <failover/load_workers/sockets.hpp>

namespace failover::load {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

AddressList look_up(const std::string& host, int port) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
        error != 0) {
        throw std::runtime_error(fmt::format("cannot look up {}: {}", host, gai_strerror(error)));
    }
    return {found, freeaddrinfo};
}

Descriptor stream_socket(const addrinfo& address) {
    Descriptor made(check_errno(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
    const int on = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return made;
}

}  // namespace

std::string numeric_address(const std::string& host) {
    const AddressList address = look_up(host, 0);
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(address->ai_addr, address->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

Descriptor listen_at(const std::string& host, int port) {
    const AddressList address = look_up(host, port);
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
    const AddressList address = look_up(host, port);
    Descriptor connection = stream_socket(*address);
    const timeval limit{.tv_sec = timeout.count()};
    setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    check_errno(connect(connection.get(), address->ai_addr, address->ai_addrlen),
                fmt::format("cannot connect to port {} of {}", port, host));
    return connection;
}

}  // namespace failover::load
