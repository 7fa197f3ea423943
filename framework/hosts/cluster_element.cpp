#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover {
namespace {

constexpr std::size_t most_peer_addresses = 64;

Strings peer_addresses_in(const Settings& attributes) {
    Strings addresses = attributes.list("peer.addresses");
    if (addresses.size() > most_peer_addresses) {
        attributes.reject("peer.addresses",
                          fmt::format("at most {} addresses are allowed", most_peer_addresses));
    }
    for (std::string& text : addresses) {
        const auto address = network::Address::parse(text);
        if (!address || !address->is_unicast() || address->is_loopback()) {
            attributes.reject(
                "peer.addresses",
                fmt::format("'{}' is not an IPv4 or IPv6 address that another host can reach", text));
        }
        text = address->text();
    }
    return addresses;
}

}  // namespace

const Element& cluster_element(const Config& config) {
    const Element* found = nullptr;
    for (const Element& element : config.elements()) {
        if (element.name == "cluster" && std::exchange(found, &element) != nullptr) {
            element.origin.reject("a second <cluster>; there can be only one");
        }
    }
    if (found == nullptr) {
        Origin{config.file(), 1}.reject("there is no <cluster>; `failover init` writes a file to start from");
    }
    found->allow_children({"node", "service"});
    return *found;
}

const ClusterKind& chosen_cluster_kind(const Registry& registry, const Config& config) {
    // The other attributes are for the kind itself to check.
    Element cluster{.name = "cluster",
                    .attributes = cluster_element(config).attributes,
                    .origin = cluster_element(config).origin};
    std::erase_if(cluster.attributes,
                  [](const auto& given) { return given.first != "kind" && given.first != "lab"; });
    const Settings given = config.attributes(
        cluster, {{"kind", SettingType::choice, "hosts", "", names_of(registry.clusters.all())},
                  {"lab", SettingType::boolean, "false"}});
    if (given.given("lab") && given.given("kind") && given.flag("lab") != (given.text("kind") == "lab")) {
        given.reject("lab", "it says something else than `kind` does; give only one of the two");
    }
    return registry.clusters.at(given.flag("lab") ? "lab" : given.text("kind"));
}

Settings cluster_attributes(const Config& config) {
    return config.attributes(cluster_element(config), {{"kind"}, {"lab"}, {"gateway"}});
}

Declarations common_node_attributes() {
    return {{.name = "name", .type = SettingType::name, .required = true},
            {"faults", SettingType::boolean, "true"},
            {"peer.addresses", SettingType::list}};
}

Node node_from(const Settings& attributes, std::string address) {
    return {attributes.text("name"), std::move(address), attributes.flag("faults"),
            peer_addresses_in(attributes)};
}

Declarations common_service_attributes() {
    return {{.name = "name", .type = SettingType::name, .required = true},
            {"nodes", SettingType::list},
            {.name = "port", .type = SettingType::integer, .min = 1, .max = 65535}};
}

bool is_node_name(const std::string& name) {
    return is_plain_name(name) &&
           !contains(Strings{"all", "random", "minority", "majority", "leader", "node"}, name);
}

void add_node(Topology& topology, Node node, const Origin& origin) {
    if (!is_node_name(node.name)) {
        origin.reject(fmt::format("'{}' cannot be a node's name", node.name));
    }
    if (find_named(topology.nodes, node.name) != nullptr) {
        origin.reject(fmt::format("two nodes are called {}", node.name));
    }
    topology.nodes.push_back(std::move(node));
}

void add_service(Topology& topology, const Settings& attributes, const Origin& origin) {
    const Strings known = names_of(topology.nodes);
    Service service{attributes.text("name"), attributes.given("nodes") ? attributes.list("nodes") : known,
                    static_cast<int>(attributes.integer("port"))};
    if (find_named(topology.services, service.name) != nullptr) {
        origin.reject(fmt::format("two services are called {}", service.name));
    }
    if (service.nodes.empty()) {
        origin.reject(fmt::format("service {} has no nodes", service.name));
    }
    for (const std::string& node : service.nodes) {
        if (!contains(known, node)) {
            origin.reject(unknown_name("node", node, known));
        }
        if (std::ranges::count(service.nodes, node) > 1) {
            origin.reject(fmt::format("service {} lists node {} twice", service.name, node));
        }
    }
    topology.services.push_back(std::move(service));
}

}  // namespace failover
