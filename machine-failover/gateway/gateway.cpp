#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <machine-failover/agent/audit.hpp>
#include <machine-failover/gateway/command_road.hpp>
#include <machine-failover/gateway/gateway.hpp>
#include <machine-failover/gateway/relay.hpp>
#include <machine-failover/gateway/ssh_road.hpp>

namespace failover {
namespace {

constexpr std::string_view node_routes = "/v1/nodes/";
constexpr int bad_gateway = 502;

Declarations gateway_node_attributes() {
    return Declarations{{.name = "name", .type = SettingType::name, .required = true}, {"address"}} +
           road_attributes();
}

// Why the relay did not reply.
std::string explain_silence(const CommandResult& result, const Settings& settings) {
    const auto says = [&](std::string_view words) { return result.output.find(words) != std::string::npos; };
    const std::string program = settings.text("remote.program");
    if ((result.status == 127 || says("not found")) && says(program) && !says("shared libraries")) {
        return fmt::format(
            "{} is not installed on the host: copy it to /usr/local/bin, or set remote.program", program);
    }
    if (says("sudo:") && says("password")) {
        return fmt::format("sudo asks for a password: allow `{} relay *` with NOPASSWD", program);
    }
    return fmt::format("{} {}", program, result.describe());
}

}  // namespace

Gateway::Gateway(const Host& host, std::stop_token stop)
    : host_(host), stop_(std::move(stop)), salt_(host.settings()) {
    std::vector<Settings> nodes;
    for (const Element& element : host.config().elements()) {
        if (element.name == "node") {
            element.allow_children({});
            add_destination(nodes.emplace_back(host.config().attributes(element, gateway_node_attributes())));
        }
    }
    for (const Element& element : host.config().elements()) {
        if (element.name == "service") {
            add_service(element, nodes);
        }
    }
}

std::unique_ptr<Road> Gateway::make_road(const Settings& node) {
    if (node.given("command")) {
        return std::make_unique<CommandRoad>(node.text("command"), host_.settings().text("remote.program"));
    }
    return node.given("ssh") ? make_ssh_road(host_.settings(), ssh_address(node))
                             : salt_.road_to(node.text("salt"));
}

void Gateway::add_destination(const Settings& node) {
    const Settings& settings = host_.settings();
    const std::string name = node.text("name");
    const RoadKind* const kind = road_of(node);
    if (kind == nullptr) {
        node.reject("name", fmt::format("node {} needs ssh=, salt= or command=", name));
    }
    if (find_named(destinations_, name) != nullptr) {
        node.reject("name", fmt::format("two nodes are called {}", name));
    }

    Destination destination{.name = name,
                            .road_name = kind->name + ' ' + node.text(kind->name),
                            .road = make_road(node),
                            .relayed = {.node = name,
                                        .state_dir = settings.text("remote.state.dir"),
                                        .file = {.name = "configuration"},
                                        .protected_ports = settings.list("protect.ports")}};
    std::ranges::copy(kind->ports(node), std::back_inserter(destination.relayed.protected_ports));
    std::vector<Element>& properties = destination.relayed.file.children;
    properties.push_back(property_element("node.name", name));
    for (const char* const key :
         {"cluster.name", "safety.allow", "reboot.command", "lease.max", "audit.limit", "protect.peers"}) {
        properties.push_back(property_element(key, settings.text(key)));
    }
    destinations_.push_back(std::move(destination));
}

void Gateway::add_service(const Element& service, const std::vector<Settings>& nodes) {
    const Config& config = host_.config();
    const Strings known = names_of(destinations_);
    const auto given = service.attributes.find("nodes");
    for (const std::string& name :
         given == service.attributes.end() ? known : split(config.expand(given->second, service.origin))) {
        const std::size_t index = std::ranges::find(known, name) - known.begin();
        if (index == known.size()) {
            service.origin.reject(unknown_name("node", name, known));
        }
        Element own = service_on_node(config, service, nodes[index], index + 1);
        std::vector<Element>& elements = destinations_[index].relayed.file.children;
        if (std::ranges::any_of(elements, [&](const Element& other) {
                return other.name == "service" && other.attributes.at("name") == own.attributes.at("name");
            })) {
            service.origin.reject(
                fmt::format("{} has two services named {}", name, own.attributes.at("name")));
        }
        elements.push_back(std::move(own));
    }
}

AgentReply Gateway::handle(const AgentRequest& request) const {
    if (request.method == "GET" && request.path == "/v1/status") {
        return status();
    }
    if ((request.method == "GET" || request.method == "DELETE") && request.path == "/v1/faults") {
        return on_every_node(request);
    }
    const std::size_t route = request.path.find('/', node_routes.size());
    if (!request.path.starts_with(node_routes) || route == std::string::npos) {
        return error_reply(404, "this agent is a gateway: a node's routes are under /v1/nodes/NODE/");
    }
    const std::string name = request.path.substr(node_routes.size(), route - node_routes.size());
    const Destination* const destination = find_named(destinations_, name);
    if (destination == nullptr) {
        return error_reply(404, unknown_name("node", name.substr(0, 80), names_of(destinations_)));
    }
    if (request.method == "DELETE" && request.path.substr(route) == "/copies") {
        return remove_copies(*destination, request.peer);
    }
    return relay(*destination,
                 {request.method, "/v1" + request.path.substr(route), request.body, request.peer});
}

AgentReply Gateway::relay(const Destination& destination, AgentRequest request) const {
    RelayRequest relayed = destination.relayed;
    relayed.request = std::move(request);
    relayed.request.peer += " through a gateway";
    std::string failure;
    try {
        const CommandResult result = destination.road->deliver(relayed, stop_);
        if (const auto reply = find_reply(result.output)) {
            return *reply;
        }
        failure = explain_silence(result, host_.settings());
    } catch (const std::exception& error) {
        failure = error.what();
    }
    failure = fmt::format("{}: {}", destination.road_name, failure);
    audit(host_, "failed", relayed.request.peer,
          {{"request", fmt::format("{} {:.200}", relayed.request.method, relayed.request.path)},
           {"node", destination.name},
           {"error", failure}});
    return error_reply(bad_gateway, failure);
}

// The watchdog runs the program to heal, so it stays while a fault or a campaign may need it.
AgentReply Gateway::remove_copies(const Destination& destination, const std::string& peer) const {
    const auto get = [&](const std::string& path) { return relay(destination, {"GET", path, "", peer}); };
    if (AgentReply refusal = refusal_to_remove(get); refusal.status != 200) {
        return refusal;
    }
    try {
        return {200, {{"removed", destination.road->remove_copies(stop_)}}};
    } catch (const std::exception& error) {
        return error_reply(bad_gateway, fmt::format("{}: {}", destination.road_name, error.what()));
    }
}

AgentReply Gateway::on_every_node(const AgentRequest& request) const {
    const std::vector<AgentReply> replies =
        map_in_parallel(destinations_, [&](const Destination& each) { return relay(each, request); });
    AgentReply all{200, {{"faults", Json::array()}}};
    Strings errors;
    for (std::size_t index = 0; index < replies.size(); ++index) {
        const std::string& node = destinations_[index].name;
        for (const Json& fault : replies[index].body.value("faults", Json::array())) {
            all.body["faults"].emplace_back(fault)["node"] = node;
        }
        if (replies[index].status != 200) {
            errors.push_back(fmt::format("{}: {}", node, replies[index].body.value("error", "")));
        }
    }
    if (request.method == "DELETE") {
        all.body["proven"] = errors.empty();
    }
    if (!errors.empty()) {
        all.status = bad_gateway;
        all.body["error"] = join(errors, "; ");
    }
    return all;
}

AgentReply Gateway::status() const {
    Json nodes = Json::array();
    for (const Destination& destination : destinations_) {
        nodes.push_back({{"name", destination.name}, {"road", destination.road_name}});
    }
    return {200,
            {{"cluster", host_.settings().text("cluster.name")},
             {"version", FAILOVER_VERSION},
             {"nodes", nodes}}};
}

}  // namespace failover
