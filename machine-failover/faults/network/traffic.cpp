#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/traffic.hpp>
#include <machine-failover/host/host.hpp>
#include <machine-failover/protocol/network.hpp>

namespace failover::network {
namespace {

constexpr std::size_t most_peers = 1024;

std::vector<Address> parse_addresses(const Strings& items, std::string_view name) {
    if (items.size() > most_peers) {
        throw InputError(fmt::format("{}: at most {} addresses are allowed", name, most_peers));
    }
    std::vector<Address> addresses;
    for (const std::string& item : items) {
        const auto address = Address::parse(item);
        if (!address || !address->is_unicast()) {
            throw InputError(fmt::format("{}: '{}' is not the IPv4 or IPv6 address of a host", name, item));
        }
        if (!contains(addresses, *address)) {
            addresses.push_back(*address);
        }
    }
    return addresses;
}

}  // namespace

std::string_view to_string(Direction direction) {
    return direction == Direction::in ? "in" : "out";
}

std::vector<Direction> directions_named(std::string_view name) {
    if (name == "both") {
        return {Direction::in, Direction::out};
    }
    return {name == "in" ? Direction::in : Direction::out};
}

Traffic read_traffic(const Injection& injection) {
    const Settings& params = injection.params();
    check_network_parameters(params);
    const Lifelines& lifelines = injection.host().lifelines();
    Traffic traffic{.ports = port_list(params),
                    .protected_peers = parse_addresses(lifelines.peers, "protect.peers"),
                    .protected_ports = {lifelines.ports.begin(), lifelines.ports.end()},
                    .kubelet = KubeletProbes::from(injection.host().settings())};
    std::erase_if(traffic.protected_peers, std::mem_fn(&Address::is_loopback));
    if (params.given("peers") && lower(params.text("peers")) != "all") {
        traffic.peers = parse_addresses(params.list("peers"), "peers");
        if (traffic.peers.empty()) {
            params.reject("peers", "names no address");
        }
    }
    return traffic;
}

void refuse_exempt_targets(const Traffic& traffic) {
    const std::vector<Address> own = traffic.peers.empty() ? std::vector<Address>() : own_addresses();
    // Beside others, an own address is allowed: it may be a floating one that moves away during the fault.
    const bool all_own =
        std::ranges::all_of(traffic.peers, [&](const Address& peer) { return contains(own, peer); });
    for (const Address& peer : traffic.peers) {
        if (peer.is_loopback() || all_own) {
            throw InputError(fmt::format("peers: {} is this node itself", peer.text()));
        }
        if (contains(traffic.protected_peers, peer)) {
            throw InputError(fmt::format("peers: {} is in the agent's protect.peers", peer.text()));
        }
    }
    for (const std::uint16_t port : traffic.ports) {
        if (contains(traffic.protected_ports, port)) {
            throw InputError(fmt::format("port {} is the agent's own or in its protect.ports", port));
        }
    }
}

}  // namespace failover::network
