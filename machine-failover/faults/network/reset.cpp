#include <netinet/in.h>
#include <netinet/tcp.h>
// The kernel's headers must follow glibc's.
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/netlink.hpp>
#include <machine-failover/faults/network/support.hpp>
#include <machine-failover/faults/network/table_fault.hpp>

namespace failover::network {
namespace {

// How long to wait for a connection on a node that has none at the moment.
constexpr Duration connection_patience = 1s;

// By the kernel's cookie, which tells a connection from a later one with the same ports.
using Connections = std::map<std::uint64_t, inet_diag_msg>;

void add_socket_request(Netlink& netlink, std::uint16_t type, std::uint16_t flags,
                        const inet_diag_msg& socket) {
    *static_cast<inet_diag_req_v2*>(mnl_nlmsg_put_extra_header(
        netlink.add(type, flags), sizeof(inet_diag_req_v2))) = {.sdiag_family = socket.idiag_family,
                                                                .sdiag_protocol = IPPROTO_TCP,
                                                                .idiag_states = 1U << TCP_ESTABLISHED,
                                                                .id = socket.id};
}

bool is_chosen(const inet_diag_msg& socket, const Traffic& traffic, const std::vector<Address>& own) {
    const Address peer({reinterpret_cast<const std::uint8_t*>(socket.id.idiag_dst),
                        socket.idiag_family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr)});
    const auto uses = [&](const Ports& ports) {
        return contains(ports, ntohs(socket.id.idiag_sport)) || contains(ports, ntohs(socket.id.idiag_dport));
    };
    if (peer.is_loopback() || contains(own, peer) || contains(traffic.protected_peers, peer) ||
        uses(traffic.protected_ports)) {
        return false;
    }
    return (traffic.peers.empty() || contains(traffic.peers, peer)) &&
           (traffic.ports.empty() || uses(traffic.ports));
}

Connections find_connections(Netlink& netlink, const Traffic& traffic) {
    const std::vector<Address> own = own_addresses();
    Connections found;
    const auto consider = [&](const nlmsghdr& message) {
        const auto& socket = *static_cast<const inet_diag_msg*>(mnl_nlmsg_get_payload(&message));
        if (is_chosen(socket, traffic, own)) {
            found.emplace(std::uint64_t{socket.id.idiag_cookie[1]} << 32 | socket.id.idiag_cookie[0], socket);
        }
    };
    for (const std::uint8_t family : {AF_INET, AF_INET6}) {
        add_socket_request(netlink, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, {.idiag_family = family});
        throw_if_refused(netlink.request(consider), "list TCP connections");
    }
    return found;
}

// Returns how many were reset. The others closed by themselves in the meantime.
std::size_t destroy_connections(Netlink& netlink, const Connections& connections) {
    std::size_t destroyed = 0;
    for (const auto& [cookie, socket] : connections) {
        add_socket_request(netlink, SOCK_DESTROY, 0, socket);
        const int error = netlink.request();
        throw_if_refused(error == ENOENT || error == ESTALE ? 0 : error, "reset a connection");
        destroyed += error == 0 ? 1 : 0;
    }
    return destroyed;
}

Proof reset_and_observe(const Traffic& traffic) {
    Netlink netlink(NETLINK_SOCK_DIAG);
    Connections chosen;
    std::size_t destroyed = 0;
    const auto reset_some = [&] {
        chosen = find_connections(netlink, traffic);
        destroyed = destroy_connections(netlink, chosen);
        return destroyed > 0;
    };
    wait_for(reset_some, connection_patience);
    const auto left = std::ranges::count_if(find_connections(netlink, traffic),
                                            [&](const auto& entry) { return chosen.contains(entry.first); });
    Proof proof{.proven = left == 0,
                .evidence = {{"reset", destroyed}, {"still_open", left}, {"contact", destroyed}}};
    if (!proof.proven) {
        proof.evidence["reason"] = "some connections are still open";
    }
    return proof;
}

class ResetConnections final : public Fault {
    std::string obstacle(const Host& /*host*/, const HostService* /*service*/) const override {
        return reset_obstacle();
    }

    Json plan(const Injection& injection) const override {
        within_network(injection, [&] { refuse_exempt_targets(read_traffic(injection)); });
        return Json::object();
    }

    Proof apply(Injection& injection) const override {
        Proof proof;
        within_network(injection, [&] { proof = reset_and_observe(read_traffic(injection)); });
        return proof;
    }
};

}  // namespace

FaultPointer make_reset() {
    return std::make_shared<ResetConnections>();
}

}  // namespace failover::network
