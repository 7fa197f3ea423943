#include <set>

#include <fmt/core.h>

#include <failover/actions/peer_addresses.hpp>
#include <failover/base/addresses.hpp>
#include <failover/base/error.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover {
namespace {

// One spelling for each address. Anything else is left out.
Strings canonical_addresses(const Strings& texts) {
    Strings addresses;
    for (const std::string& text : texts) {
        if (const auto address = network::Address::parse(text)) {
            addresses.push_back(address->text());
        }
    }
    return addresses;
}

Strings controller_addresses() {
    Strings addresses;
    std::ranges::transform(network::own_addresses(), std::back_inserter(addresses), &network::Address::text);
    return addresses;
}

}  // namespace

PeerAddresses::PeerAddresses(const Context& context)
    : PeerAddresses(context.topology,
                    context.cluster != nullptr ? context.cluster->reported_addresses()
                                               : std::map<std::string, ReportedAddresses>(),
                    controller_addresses()) {}

PeerAddresses::PeerAddresses(const Topology& topology,
                             const std::map<std::string, ReportedAddresses>& reports,
                             const Strings& controller)
    : topology_(topology) {
    std::map<std::string, std::set<std::string>> holders;  // by address
    for (const Node& node : topology.nodes) {
        const auto found = reports.find(node.name);
        const ReportedAddresses report = found == reports.end() ? ReportedAddresses() : found->second;
        protected_[node.name] = canonical_addresses(report.protected_peers);
        const Strings& declared = declared_[node.name] = resolve(topology.address_of(node.name));
        const Strings& reported = discovered_[node.name] = canonical_addresses(report.own);
        for (const Strings* addresses : {&declared, &reported}) {
            for (const std::string& address : *addresses) {
                holders[address].insert(node.name);
            }
        }
    }
    // An address that several machines have, such as docker0's, does not stand for any one of them.
    for (const Node& node : topology.nodes) {
        const Strings& declared = declared_.at(node.name);
        const bool runs_controller = std::ranges::find_first_of(declared, controller) != declared.end();
        std::erase_if(discovered_.at(node.name), [&](const std::string& address) {
            return holders.at(address).size() > 1 || (!runs_controller && contains(controller, address));
        });
    }
}

Strings PeerAddresses::addresses_of(const std::string& peer, const std::string& seen_from) const {
    const Node* const node = find_named(topology_.nodes, peer);
    if (node == nullptr) {
        return {peer};
    }
    Strings addresses = declared_.at(peer);
    if (addresses.empty()) {
        throw std::runtime_error(fmt::format("cannot resolve {}", node->address));
    }
    addresses.insert(addresses.end(), node->peer_addresses.begin(), node->peer_addresses.end());
    std::ranges::copy_if(
        discovered_.at(peer), std::back_inserter(addresses),
        [&](const std::string& address) { return !contains(protected_.at(seen_from), address); });
    return addresses;
}

std::string PeerAddresses::for_node(const std::string& node, const Strings& peers) const {
    Strings addresses;
    for (const std::string& peer : peers) {
        for (const std::string& address : peer == node ? Strings() : addresses_of(peer, node)) {
            if (!contains(addresses, address)) {
                addresses.push_back(address);
            }
        }
    }
    // The agent refuses its own address and says why, whereas an empty list would mean every peer.
    return join(addresses.empty() ? Strings{addresses_of(node, node).front()} : addresses, ",");
}

void check_peers(const Topology& topology, const Strings& peers) {
    if (peers.empty()) {
        throw InputError("peers: names no node or address");
    }
    if (peers.size() == 1 && lower(peers.front()) == "all") {
        return;
    }
    for (const std::string& peer : peers) {
        const auto address = network::Address::parse(peer);
        if (address && (!address->is_unicast() || address->is_loopback())) {
            throw InputError(fmt::format("peers: {} is not the address of another host", peer));
        }
        if (!address && find_named(topology.nodes, peer) == nullptr) {
            throw InputError(fmt::format("peers takes node names and IP addresses, or 'all' alone: {}",
                                         unknown_name("node", peer, names_of(topology.nodes))));
        }
    }
}

}  // namespace failover
