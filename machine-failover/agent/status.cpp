#include <set>

#include <sys/utsname.h>

#include <machine-failover/agent/leases.hpp>
#include <machine-failover/agent/status.hpp>
#include <machine-failover/host/namespaces.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover {
namespace {

std::string node_name(const Host& host) {
    utsname machine{};
    uname(&machine);
    return host.settings().given("node.name") ? host.settings().text("node.name") : machine.nodename;
}

FaultAvailability availability_of(const Host& host, const FaultType& type) {
    FaultAvailability fault{.type = type.name};
    fault.reason = type.service == ServiceUse::required ? "the agent's file has no <service>"
                                                        : obstacle_to(host, type, nullptr);
    if (type.service != ServiceUse::none) {
        const auto services = host.services();
        for (const HostService* service : services) {
            if (std::string obstacle = obstacle_to(host, type, service); !obstacle.empty()) {
                fault.unavailable_for[service->name()] = std::move(obstacle);
            }
        }
        if (fault.unavailable_for.size() < services.size()) {
            fault.reason.clear();
        } else if (type.service == ServiceUse::required && !services.empty()) {
            fault.reason = fault.unavailable_for.begin()->second;
        }
    }
    fault.available = fault.reason.empty();
    return fault;
}

// Those of `network`, or of the agent's own namespace if that is not open. None if the agent may not look,
// and it then cannot apply a network fault there either.
std::vector<network::Address> addresses_in(const Descriptor& network) {
    std::vector<network::Address> addresses;
    const auto look = [&] { addresses = network::own_addresses(); };
    try {
        network&& inode_of(network) != own_namespace("net") ? run_in_network(network, look) : look();
    } catch (const std::system_error&) {
        return {};
    }
    std::erase_if(addresses, [](const network::Address& address) {
        return !address.is_unicast() || address.is_loopback() || address.is_link_local();
    });
    return addresses;
}

// A container has addresses of its own, and its peers may use either those or the host's.
Strings reachable_addresses(const Host& host, const std::vector<ServiceStatus>& services) {
    std::set<network::Address> found;
    std::ranges::copy(addresses_in({}), std::inserter(found, found.end()));
    for (const ServiceStatus& service : services) {
        if (service.pid && host.service(service.name).kind() == ServiceKind::container) {
            std::ranges::copy(addresses_in(open_network_of(*service.pid)), std::inserter(found, found.end()));
        }
    }
    Strings texts;
    std::ranges::transform(found, std::back_inserter(texts), &network::Address::text);
    return texts;
}

}  // namespace

AgentStatus status_of(const Host& host) {
    AgentStatus status{.node = node_name(host),
                       .cluster = host.settings().text("cluster.name"),
                       .version = FAILOVER_VERSION,
                       .boot_id = boot_id(),
                       .claimed_by = host.ledger().claim().value_or(Claim()).owner};
    for (const HostService* service : host.services()) {
        status.services.push_back(service->status());
    }
    status.addresses = reachable_addresses(host, status.services);
    status.protected_peers = host.lifelines().peers;
    for (const FaultType& type : fault_types()) {
        status.faults.push_back(availability_of(host, type));
    }
    return status;
}

std::vector<FaultInForce> faults_in_force(const Host& host) {
    std::vector<FaultInForce> faults;
    for (const LedgerEntry& entry : host.ledger().in_force()) {
        faults.push_back({.id = entry.id,
                          .type = entry.type,
                          .state = std::string(to_string(entry.state)),
                          .params = entry.params,
                          .lease_left = entry.state == FaultState::healing ? 0ms : entry.lease_left,
                          .error = entry.healed.evidence.value("reason", "")});
    }
    return faults;
}

}  // namespace failover
