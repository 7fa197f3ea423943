#include <array>

#include <netdb.h>
#include <poll.h>

#include <failover/base/error.hpp>
#include <tests/machine-failover/network/wire/wire.hpp>

namespace failover::wire {
namespace {

using SocketAddress = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

// The second half is the complement of the first, so any flipped bit shows.
using Stamp = std::array<std::int64_t, 4>;

SocketAddress socket_address(const End& end, int port) {
    const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    addrinfo* found = nullptr;
    if (getaddrinfo(end.address.c_str(), std::to_string(port).c_str(), &numeric, &found) != 0) {
        throw std::invalid_argument(end.address + " is not an address");
    }
    return {found, freeaddrinfo};
}

bool await(const Descriptor& socket, short events, Instant deadline) {
    const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
    const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
    pollfd watched{.fd = socket.get(), .events = events};
    return ppoll(&watched, 1, &timeout, nullptr) > 0;
}

int pending_error(const Descriptor& socket) {
    int error = 0;
    socklen_t size = sizeof error;
    check_errno(getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size), "getsockopt");
    return error;
}

void receive_until(const Descriptor& socket, Instant deadline, std::size_t enough, Datagrams& received) {
    while (received.size() < enough && await(socket, POLLIN, deadline)) {
        for (Stamp stamp{}; recv(socket.get(), stamp.data(), sizeof stamp, 0) > 0;) {
            const std::chrono::duration<double, std::milli> transit =
                Clock::now() - Instant(Clock::duration(stamp[1]));
            received.push_back({static_cast<int>(stamp[0]), transit.count(),
                                stamp[0] == ~stamp[2] && stamp[1] == ~stamp[3]});
        }
    }
}

}  // namespace

End at(const TestNode& node, Ip ip) {
    return {&node, ip == Ip::v4 ? node.address : node.address6};
}

End client(Ip ip) {
    return {nullptr, ip == Ip::v4 ? Testbed::address : Testbed::address6};
}

Datagrams send_datagrams(const End& from, const End& to, const Flow& flow) {
    const Descriptor sender = bound_socket(from, SOCK_DGRAM, flow.source_port);
    const Descriptor receiver = bound_socket(to, SOCK_DGRAM, flow.port);
    const int buffer_size = 4 << 20;
    setsockopt(receiver.get(), SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof buffer_size);
    const SocketAddress destination = socket_address(to, flow.port);

    Datagrams received;
    const Instant start = Clock::now();
    for (std::int64_t sequence = 0; sequence < flow.count; ++sequence) {
        receive_until(receiver, start + sequence * flow.interval, SIZE_MAX, received);
        const std::int64_t now = Clock::now().time_since_epoch().count();
        const Stamp stamp{sequence, now, ~sequence, ~now};
        sendto(sender.get(), stamp.data(), sizeof stamp, 0, destination->ai_addr, destination->ai_addrlen);
    }
    receive_until(receiver, Clock::now() + flow.patience, flow.count, received);
    receive_until(receiver, Clock::now() + flow.linger, SIZE_MAX, received);
    return received;
}

std::vector<double> transits_ms(const Datagrams& datagrams) {
    std::vector<double> transits;
    std::ranges::transform(datagrams, std::back_inserter(transits), &Datagram::transit_ms);
    return transits;
}

double percentile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

bool reaches(const End& from, const End& to, int port) {
    return !send_datagrams(from, to, {.port = port}).empty();
}

bool is_cut(const End& from, const End& to, int port) {
    return send_datagrams(from, to, {.count = 5, .patience = 50ms, .port = port}).empty();
}

Descriptor bound_socket(const End& end, int type, int port) {
    const SocketAddress address = socket_address(end, port);
    Descriptor made;
    const auto make = [&] {
        made = Descriptor(
            check_errno(socket(address->ai_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket"));
    };
    if (end.node != nullptr) {
        end.node->in_network(make);
    } else {
        make();
    }
    const int on = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    check_errno(bind(made.get(), address->ai_addr, address->ai_addrlen), "bind to " + end.address);
    return made;
}

int connect_socket(const Descriptor& socket, const End& to, int port, Duration patience) {
    const SocketAddress address = socket_address(to, port);
    if (connect(socket.get(), address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS) {
        return errno;
    }
    return await(socket, POLLOUT, Clock::now() + patience) ? pending_error(socket) : ETIMEDOUT;
}

int read_error(const Descriptor& socket, Duration patience) {
    return await(socket, POLLIN, Clock::now() + patience) ? pending_error(socket) : ETIMEDOUT;
}

Listener::Listener(End end, int port)
    : end_(std::move(end)), port_(port), socket_(bound_socket(end_, SOCK_STREAM, port)) {
    check_errno(listen(socket_.get(), 16), "listen");
}

Listener::Connection Listener::connect_from(const End& from) const {
    Connection connection{.client = bound_socket(from, SOCK_STREAM)};
    if (const int error = connect_socket(connection.client, end_, port_); error != 0) {
        throw std::system_error(error, std::generic_category(), "connect to " + end_.address);
    }
    await(socket_, POLLIN, Clock::now() + 20s);
    connection.server = Descriptor(
        check_errno(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC), "accept"));
    return connection;
}

int Listener::connect_error(const End& from, Duration patience) const {
    const int error = connect_socket(bound_socket(from, SOCK_STREAM), end_, port_, patience);
    if (error == 0 && await(socket_, POLLIN, Clock::now() + patience)) {
        const Descriptor discarded(accept(socket_.get(), nullptr, nullptr));
    }
    return error;
}

std::string transfer(const Listener::Connection& connection, std::string_view bytes) {
    const std::size_t total = bytes.size();
    const Instant deadline = Clock::now() + 30s;
    std::string arrived;
    std::array<char, 65536> block{};
    while (arrived.size() < total && Clock::now() < deadline) {
        bytes.remove_prefix(
            std::max<ssize_t>(0, send(connection.client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)));
        await(connection.server, POLLIN, Clock::now() + 10ms);
        arrived.append(block.data(),
                       std::max<ssize_t>(0, recv(connection.server.get(), block.data(), block.size(), 0)));
    }
    return arrived;
}

double megabits_per_second(const End& from, const End& to, std::size_t bytes) {
    const auto connection = Listener(to, 7200).connect_from(from);
    const std::string text(bytes, 'x');
    const Instant start = Clock::now();
    const auto bits = static_cast<double>(8 * transfer(connection, text).size());
    return bits / std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

}  // namespace failover::wire
