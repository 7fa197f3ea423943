#include <failover/workload/front_door.hpp>

namespace failover::workload {
namespace {

Topology behind_endpoint(const Context& context) {
    Topology topology = context.topology;
    const std::string text = context.settings.text("client.endpoint");
    const std::size_t colon = text.rfind(':');
    std::string host = text.substr(0, colon);
    const int port =
        colon == std::string::npos ? 0 : parse_number<std::uint16_t>(text.substr(colon + 1)).value_or(0);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (port == 0 || host.empty() || host.find_first_of(bracketed ? "/@ " : "/@ :") != std::string::npos) {
        context.settings.reject("client.endpoint", "write it as HOST:PORT, or [IPv6]:PORT");
    }
    host = bracketed ? host.substr(1, host.size() - 2) : host;
    // A node's name need not be known to DNS.
    topology.locate = [&real = context.topology, host](const std::string& /*node*/) {
        return find_named(real.nodes, host) != nullptr ? real.address_of(host) : host;
    };
    topology.nodes.push_back({FrontDoor::route, topology.locate({})});
    for (Service& service : topology.services) {
        service = {service.name, {FrontDoor::route}, port};
    }
    return topology;
}

}  // namespace

FrontDoor::FrontDoor(const Context& context, const System& system)
    : system_(system),
      has_endpoint_(context.settings.given("client.endpoint")),
      topology_(has_endpoint_ ? behind_endpoint(context) : context.topology),
      context_{context.config, context.settings, topology_,       context.registry,
               context.events, context.cluster,  context.run_dir, context.run_id} {}

std::unique_ptr<Client> FrontDoor::client(const std::string& node) const {
    return system_.client(context_, has_endpoint_ ? route : node);
}

}  // namespace failover::workload
