#include "peers.hpp"

#include <arpa/inet.h>

#include <failover/base/error.hpp>

namespace failover::zoo {
namespace {

constexpr int peer_port = 2380;

}  // namespace

Descriptor bound_socket(int type, int port) {
    Descriptor made(check_errno(socket(AF_INET, type | SOCK_NONBLOCK, 0), "socket"));
    const int yes = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    const sockaddr_in own{.sin_family = AF_INET, .sin_port = htons(port)};
    check_errno(bind(made.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own), "bind");
    return made;
}

Peers::Peers(const Strings& addresses) : inbox_(bound_socket(SOCK_DGRAM, peer_port)) {
    for (const std::string& address : addresses) {
        sockaddr_in peer{.sin_family = AF_INET, .sin_port = htons(peer_port)};
        inet_pton(AF_INET, address.c_str(), &peer.sin_addr);
        const Descriptor& outbox = outboxes_.emplace_back(bound_socket(SOCK_DGRAM, 0));
        check_errno(connect(outbox.get(), reinterpret_cast<const sockaddr*>(&peer), sizeof peer), "connect");
    }
}

bool Peers::send(int peer, std::string_view message) {
    return ::send(outboxes_.at(peer).get(), message.data(), message.size(), 0) >= 0 || errno != ECONNREFUSED;
}

std::optional<std::string> Peers::receive() {
    const ssize_t size = recv(inbox_.get(), buffer_.data(), buffer_.size(), 0);
    return size < 0 ? std::nullopt : std::optional(std::string(buffer_.data(), size));
}

}  // namespace failover::zoo
