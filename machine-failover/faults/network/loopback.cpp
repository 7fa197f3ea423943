#include <netinet/in.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/loopback.hpp>

namespace failover::network {
namespace {

// A raw socket takes its route from `destination` and sends the packet's own header unchanged.
template <typename SocketAddress>
bool send_raw(Descriptor& socket, const Packet& packet, const SocketAddress& destination) {
    if (!socket) {
        socket = open_raw_socket(family_of(packet), IPPROTO_RAW);
        // Without this, a packet would take the default route while the loopback interface is down.
        const int loopback_index = 1;
        check_errno(
            setsockopt(socket.get(), SOL_SOCKET, SO_BINDTOIFINDEX, &loopback_index, sizeof loopback_index),
            "bind to the loopback interface");
    }
    return sendto(socket.get(), packet.data(), packet.size(), MSG_DONTWAIT,
                  reinterpret_cast<const sockaddr*>(&destination), sizeof destination) >= 0;
}

}  // namespace

Descriptor open_raw_socket(int family, int protocol) {
    return Descriptor(check_errno(socket(family, SOCK_RAW | SOCK_CLOEXEC, protocol), "open a raw socket"));
}

bool Loopback::deliver(const Packet& packet) {
    if (family_of(packet) == AF_INET) {
        return send_raw(ipv4_, packet,
                        sockaddr_in{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}});
    }
    return send_raw(ipv6_, packet, sockaddr_in6{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback});
}

}  // namespace failover::network
