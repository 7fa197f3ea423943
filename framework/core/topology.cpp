#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/core/topology.hpp>

namespace failover {

std::string Endpoint::authority() const {
    const std::string now = present_host();
    return contains(now, ':') ? fmt::format("[{}]:{}", now, port) : fmt::format("{}:{}", now, port);
}

Endpoint Topology::endpoint(const std::string& node_name, int port) const {
    return {node_name, node(node_name).address, port, locate};
}

const Node& Topology::node(std::string_view node_name) const {
    const Node* const found = find_named(nodes, node_name);
    if (found == nullptr) {
        throw InputError(unknown_name("node", node_name, names_of(nodes)));
    }
    return *found;
}

const Service& Topology::service(std::string_view service_name) const {
    const Service* const found = find_named(services, service_name);
    if (found == nullptr) {
        throw InputError(
            fmt::format("{}; the system or an action needs a <service name=\"{}\"> in the <cluster>",
                        unknown_name("service", service_name, names_of(services)), service_name));
    }
    return *found;
}

std::vector<Endpoint> Topology::endpoints(std::string_view service_name) const {
    const Service& found = service(service_name);
    if (found.port == 0) {
        throw InputError(fmt::format("service '{}' needs a port", service_name));
    }
    std::vector<Endpoint> result;
    result.reserve(found.nodes.size());
    for (const std::string& member : found.nodes) {
        result.push_back(endpoint(member, found.port));
    }
    return result;
}

}  // namespace failover
