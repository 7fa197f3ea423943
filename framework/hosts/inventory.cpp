#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <failover/hosts/inventory.hpp>
#include <failover/hosts/own_gateway.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

class InventoryReader {
public:
    InventoryReader(const Config& config, const Settings& settings)
        : config_(config), settings_(settings), cluster_(cluster_attributes(config)) {
        inventory_.topology.name = settings.text("cluster.name");
        inventory_.gateway_file.children = OwnGateway::properties(settings);
    }

    Inventory read() {
        const Element& cluster = cluster_element(config_);
        for (const Element& element : cluster.children) {
            if (element.name == "node") {
                read_node(element);
            }
        }
        if (nodes_.empty()) {
            cluster.origin.reject("<cluster> needs either <node> elements or lab=\"true\"");
        }
        for (const Element& element : cluster.children) {
            if (element.name == "service") {
                read_service(element);
            }
        }
        return std::move(inventory_);
    }

private:
    void read_node(const Element& element) {
        element.allow_children({});
        const Settings& node = nodes_.emplace_back(config_.attributes(
            element, common_node_attributes() + road_attributes() + Declarations{{"address"}, {"agent"}}));
        const std::string name = node.text("name");
        add_node(inventory_.topology, node_from(node, address_of(node)), element.origin);
        if (const RoadKind* const road = road_of(node)) {
            add_relayed_node(node, *road);
        } else if (node.given("agent")) {
            add_endpoint(name, node, "agent", "");
        } else if (node.flag("faults") && cluster_.given("gateway")) {
            add_endpoint(name, cluster_, "gateway", "/v1/nodes/" + name);
            inventory_.maybe_slow = true;
        } else if (node.flag("faults")) {
            element.origin.reject(fmt::format(
                "node {} needs agent=, ssh=, salt=, command=, a gateway or faults=\"false\"", name));
        }
    }

    static std::string address_of(const Settings& node) {
        return node.text(node.given("address") ? "address" : "name");
    }

    void add_relayed_node(const Settings& node, const RoadKind& road) {
        if (node.given("agent")) {
            node.reject("agent", "a node takes only one of agent, ssh and salt, or command");
        }

        inventory_.relayed.push_back(node.text("name"));
        inventory_.gateway_file.children.push_back(
            {"node", {{"name", node.text("name")}, {road.name, escape_expansion(node.text(road.name))}}});
        inventory_.maybe_slow = inventory_.maybe_slow || road.slow;
    }

    void add_endpoint(const std::string& node, const Settings& attributes, const std::string& attribute,
                      const std::string& route) {
        std::string url = attributes.text(attribute);
        if (!url.starts_with("http://") && !url.starts_with("https://")) {
            attributes.reject(attribute, fmt::format("'{}' must begin with http:// or https://", url));
        }
        if (!settings_.given("agent.token.file") && !settings_.given("agent.token")) {
            attributes.reject(attribute, "an agent always needs a token: set agent.token.file");
        }
        url.erase(url.find_last_not_of('/') + 1);
        inventory_.endpoints[node] = {.url = url + route,
                                      .token = settings_.given("agent.token.file")
                                                   ? read_secret(settings_.path("agent.token.file"))
                                                   : settings_.text("agent.token"),
                                      .ca = settings_.path("agent.tls.ca"),
                                      .cert = settings_.path("agent.tls.cert"),
                                      .key = settings_.path("agent.tls.key"),
                                      .cluster = inventory_.topology.name};
    }

    void read_service(const Element& element) {
        // The rest may differ from node to node, and is for the hosts.
        const Declarations common = common_service_attributes();
        const Declarations for_hosts = relayed_service_attributes();
        Element shared{element.name, element.attributes, {}, {}, element.origin};
        const std::size_t others = std::erase_if(shared.attributes, [&](const auto& attribute) {
            return find_setting(for_hosts, attribute.first) != nullptr &&
                   find_setting(common, attribute.first) == nullptr;
        });
        const bool speaks_to_hosts = others > 0 || !element.children.empty();
        if (!inventory_.relayed.empty()) {
            check_attribute_names(element, common + for_hosts);
        }
        const Strings own_nodes = add_or_extend(config_.attributes(shared, common), element.origin);

        bool passed_on = false;
        for (std::size_t index = 0; index < nodes_.size(); ++index) {
            const std::string node = nodes_[index].text("name");
            if (contains(inventory_.relayed, node) && contains(own_nodes, node)) {
                inventory_.gateway_file.children
                    .emplace_back(service_on_node(config_, element, nodes_[index], index + 1))
                    .attributes["nodes"] = node;
                passed_on = true;
            }
        }
        if (speaks_to_hosts && !passed_on) {
            element.origin.reject(
                "this <service> takes only name, nodes and port, since none of its nodes says ssh= or salt=: "
                "how to find and start it belongs in the file of their agent or gateway");
        }
    }

    // Hosts may each keep a service in another place, so several elements may describe it for different
    // nodes. Returns this element's nodes.
    Strings add_or_extend(const Settings& attributes, const Origin& origin) {
        Topology alone{.nodes = inventory_.topology.nodes};
        add_service(alone, attributes, origin);
        const Service& service = alone.services.front();
        Service* const earlier = find_named(inventory_.topology.services, service.name);
        if (earlier == nullptr) {
            inventory_.topology.services.push_back(service);
        } else if (earlier->port == service.port &&
                   std::ranges::find_first_of(earlier->nodes, service.nodes) == earlier->nodes.end()) {
            earlier->nodes.insert(earlier->nodes.end(), service.nodes.begin(), service.nodes.end());
        } else {
            origin.reject(
                fmt::format("two services are called {}; they are one only if they have the same port and no "
                            "node in common",
                            service.name));
        }
        return service.nodes;
    }

    static void check_attribute_names(const Element& element, const Declarations& known) {
        for (const auto& [name, value] : element.attributes) {
            if (find_setting(known, name) == nullptr) {
                element.origin.reject(unknown_name("<service> attribute", name, names_of(known)));
            }
        }
    }

    const Config& config_;
    const Settings& settings_;
    Settings cluster_;
    std::vector<Settings> nodes_;
    Inventory inventory_;
};

}  // namespace

Inventory Inventory::read(const Config& config, const Settings& settings) {
    return InventoryReader(config, settings).read();
}

}  // namespace failover
