#include <cstring>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include <failover/base/pinned_inputs.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <failover/lab/blueprint.hpp>
#include <failover/lab/folder_links.hpp>
#include <failover/lab/network.hpp>
#include <failover/lab/sandbox.hpp>
#include <machine-failover/protocol/messages.hpp>

namespace failover {
namespace {

constexpr std::size_t most_instances = 1000;
constexpr std::size_t most_instance_parts = 20000;
constexpr std::size_t most_instance_bytes = std::size_t{64} << 20;

// Every element of a service is expanded once for each of its nodes, so a small file can ask for much.
struct LabReading {
    const Config& config;
    FolderLinks links;
    std::size_t instances = 0;
    std::size_t parts = 0;
    std::size_t bytes = 0;

    void admit(const Element& element, const Service& service) {
        instances += service.nodes.size();
        parts += service.nodes.size() * element.children.size();
        if (instances > most_instances) {
            element.origin.reject(fmt::format(
                "more services than a lab's limit of {}, counting each once for each node", most_instances));
        }
        if (parts > most_instance_parts) {
            element.origin.reject(fmt::format(
                "more files and commands than a lab's limit of {}, counting each once for each node",
                most_instance_parts));
        }
    }

    std::string text_of(const Element& part, const Variables& variables) {
        const std::string text = config.expand(unindented(part.text), part.origin, variables);
        if (bytes += text.size(); bytes > most_instance_bytes) {
            part.origin.reject("the files and commands of all nodes together pass a lab's limit of 64 MiB");
        }
        return with_folder_links(with_saved_programs(text, {}), links);
    }
};

Settings lab_service_attributes(const Config& config, const Element& service) {
    return config.attributes(service,
                             common_service_attributes() + Declarations{
                                                               {"needs", SettingType::list},
                                                               {"ordered", SettingType::boolean, "false"},
                                                               {"boot", SettingType::boolean, "true"},
                                                               {"supervised", SettingType::boolean, "false"},
                                                           });
}

// Those that a <node> declares, and those that only a service names; n2 comes before n10.
void add_lab_nodes(Topology& topology, const Config& config, const Element& cluster) {
    for (const Element& element : cluster.children) {
        if (element.name == "node") {
            element.allow_children({});
            const Settings node = config.attributes(element, common_node_attributes());
            add_node(topology, node_from(node, ""), element.origin);
        }
    }
    for (const Element& element : cluster.children) {
        const Strings named =
            element.name == "service" ? lab_service_attributes(config, element).list("nodes") : Strings();
        for (const std::string& name : named) {
            if (find_named(topology.nodes, name) == nullptr) {
                add_node(topology, {name}, element.origin);
            }
            if (topology.nodes.size() > most_lab_nodes) {
                break;
            }
        }
    }
    if (topology.nodes.empty() || topology.nodes.size() > most_lab_nodes) {
        cluster.origin.reject(fmt::format("a lab has from 1 to {} nodes", most_lab_nodes));
    }
    std::ranges::sort(topology.nodes, [](const Node& left, const Node& right) {
        return strverscmp(left.name.c_str(), right.name.c_str()) < 0;
    });
    for (std::size_t index = 0; index < topology.nodes.size(); ++index) {
        topology.nodes[index].address = lab_address(index + 1);
    }
}

Instance blank_instance(const Topology& topology, const Service& service, const std::string& node_name) {
    const Node& node = topology.node(node_name);
    Instance instance{service.name, node.name, volume_of(node.name) / service.name};
    instance.variables = {{"node.name", node.name},
                          {"node.index", std::to_string(&node - topology.nodes.data() + 1)},
                          {"node.address", node.address},
                          {"service.name", service.name},
                          {"service.port", std::to_string(service.port)},
                          {"service.dir", instance.dir}};
    for (const Node& other : topology.nodes) {
        instance.variables[other.name + ".address"] = other.address;
    }
    return instance;
}

// Whether `part` is for this instance. A part that lists nodes takes the place of one that does not.
bool applies(const Settings& attributes, const Element& part, const Service& service,
             const std::string& node) {
    const Strings nodes = attributes.list("nodes");
    for (const std::string& listed : nodes) {
        if (!contains(service.nodes, listed)) {
            part.origin.reject(unknown_name("node", listed, service.nodes));
        }
    }
    return nodes.empty() || contains(nodes, node);
}

std::string file_path(const Settings& attributes, const Element& part) {
    const fs::path path = fs::path(attributes.text("path")).lexically_normal();
    if (path.is_absolute() || *path.begin() == ".." || !path.has_filename() || path == ".") {
        part.origin.reject(
            fmt::format("path '{}' is not a file below the service's directory", path.string()));
    }
    return path;
}

void fill_instance(Instance& instance, LabReading& reading, const Element& element, const Service& service) {
    const Config& config = reading.config;
    std::map<std::string, bool> settled;  // <start>, <stop> and each file so far: whether it listed this node
    for (const Element& part : element.children) {
        part.allow_children({});
        Declarations declared{{"nodes", SettingType::list}};
        if (part.name == "file") {
            declared.push_back({.name = "path", .required = true});
        }
        const Settings attributes = config.attributes(part, declared, instance.variables);
        if (!applies(attributes, part, service, instance.node)) {
            continue;
        }
        if (part.name == "rejoin") {
            Variables with_leader = instance.variables;
            with_leader.insert({{"leader.name", ""}, {"leader.address", ""}});
            reading.text_of(part, with_leader);
            instance.rejoin.push_back(part);
            continue;
        }
        const std::string text = reading.text_of(part, instance.variables);
        if (part.name == "started") {
            if (instance.node ==
                (attributes.given("nodes") ? attributes.list("nodes") : service.nodes).front()) {
                instance.started.push_back(text);
            }
            continue;
        }
        if (part.name == "init" || part.name == "ready") {
            (part.name == "init" ? instance.init : instance.ready).push_back(text);
            continue;
        }
        const std::string path = part.name == "file" ? file_path(attributes, part) : "";
        const auto [earlier, first] = settled.emplace(part.name + path, attributes.given("nodes"));
        if (!first && earlier->second == attributes.given("nodes")) {
            part.origin.reject(fmt::format("node {} has this <{}> twice", instance.node, part.name));
        }
        if (first || attributes.given("nodes")) {
            earlier->second = attributes.given("nodes");
            std::string& command = part.name == "stop" ? instance.stop : instance.start;
            (path.empty() ? command : instance.files[path]) = text;
        }
    }
    if (instance.start.empty()) {
        element.origin.reject(
            fmt::format("service {} has no <start> for node {}", service.name, instance.node));
    }
}

ServiceBlueprint read_service(Topology& topology, LabReading& reading, const Element& element) {
    element.allow_children({"file", "init", "start", "stop", "ready", "started", "rejoin"});
    const Settings attributes = lab_service_attributes(reading.config, element);
    add_service(topology, attributes, element.origin);
    const Service& service = topology.services.back();
    reading.admit(element, service);
    if (service.port == default_agent_port) {
        element.origin.reject(fmt::format("port {} is already in use by each node's agent", service.port));
    }
    for (const Service& other : topology.services) {
        const auto shared = std::ranges::find_first_of(service.nodes, other.nodes);
        if (&other != &service && service.port != 0 && other.port == service.port &&
            shared != service.nodes.end()) {
            element.origin.reject(
                fmt::format("port {} on {} is already in use by {}", service.port, *shared, other.name));
        }
    }
    ServiceBlueprint blueprint{.name = service.name,
                               .port = service.port,
                               .needs = attributes.list("needs"),
                               .ordered = attributes.flag("ordered"),
                               .boot = attributes.flag("boot"),
                               .supervised = attributes.flag("supervised"),
                               .origin = element.origin};
    for (const std::string& node : service.nodes) {
        fill_instance(blueprint.instances.emplace_back(blank_instance(topology, service, node)), reading,
                      element, service);
    }
    topology.services.back().rejoins = find_named(element.children, "rejoin") != nullptr;
    return blueprint;
}

void order_by_needs(std::vector<ServiceBlueprint>& services) {
    const Strings names = names_of(services);
    std::set<std::string> placed;
    for (auto next = services.begin(); next != services.end(); ++next) {
        const auto free = std::find_if(next, services.end(), [&](const ServiceBlueprint& service) {
            return std::ranges::all_of(service.needs, [&](const std::string& need) {
                if (!contains(names, need)) {
                    service.origin.reject(unknown_name("service", need, names));
                }
                return placed.contains(need);
            });
        });
        if (free == services.end()) {
            next->origin.reject("services need each other in a circle");
        }
        std::rotate(next, free, free + 1);
        placed.insert(next->name);
    }
}

}  // namespace

fs::path volume_of(const std::string& node) {
    return lab_root / "nodes" / node;
}

std::string unindented(std::string_view text) {
    Strings lines;
    std::size_t indent = std::string::npos;
    std::istringstream stream{std::string(text)};
    for (std::string line; std::getline(stream, line);) {
        // Text that follows the opening tag directly says nothing about indentation.
        indent = lines.empty() ? indent : std::min(indent, line.find_first_not_of(" \t"));
        lines.push_back(lines.empty() ? std::string(trim(line)) : line);
    }
    std::string result;
    for (const std::string& line : lines) {
        result += line.substr(std::min({indent, line.find_first_not_of(" \t"), line.size()})) + '\n';
    }
    result.erase(0, result.find_first_not_of('\n'));
    result.erase(result.find_last_not_of(" \t\n") + 1);
    return result.empty() ? result : result + '\n';
}

Blueprint Blueprint::read(const Config& config) {
    const Element& cluster = cluster_element(config);
    if (cluster_attributes(config).given("gateway")) {
        cluster.origin.reject("a lab has no gateway");
    }
    Blueprint blueprint{
        .topology = {.name = "lab",
                     .lab = true,
                     .kind = "lab",
                     .traits = {.disposable = true, .sandboxed = true, .starts_services = true}}};
    add_lab_nodes(blueprint.topology, config, cluster);
    LabReading reading{config, folder_links(config)};
    for (const Element& element : cluster.children) {
        if (element.name == "service") {
            blueprint.services.push_back(read_service(blueprint.topology, reading, element));
        }
    }
    order_by_needs(blueprint.services);
    return blueprint;
}

}  // namespace failover
