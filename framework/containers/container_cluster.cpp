#include <failover/base/parallel.hpp>
#include <failover/containers/container_cluster.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

std::vector<Settings> node_elements(const Config& config) {
    std::vector<Settings> nodes;
    for (const Element& element : cluster_element(config).children) {
        if (element.name == "node") {
            element.allow_children({});
            nodes.push_back(config.attributes(element, common_node_attributes()));
        }
    }
    return nodes;
}

}  // namespace

Declarations ContainerCluster::settings() {
    return {
        {"agent.image", SettingType::text, "localhost/failover:dev",
         "The image with the agent, which is pulled only if it is absent."},
        {"agent.image.timeout",
         SettingType::duration,
         "2m",
         "How long an agent's container may take to start, pulling its image included.",
         {},
         1000},
        {"cluster.assumed", SettingType::boolean, "false",
         "For `validate` alone: asks no cluster, and assumes that each service has three pods, or the "
         "containers "
         "that it names."},
    };
}

ContainerCluster::ContainerCluster(Topology topology, const Settings& settings, fs::path run_dir)
    : AgentCluster(std::move(topology), settings.duration("action.timeout")),
      settings_(settings),
      run_dir_(std::move(run_dir)) {
    for (const Node& node : this->topology().nodes) {
        agents()[node.name] = std::make_unique<AgentClient>(
            AgentEndpoint{.url = "of " + node.name},
            [this, name = node.name](const std::string& method, const std::string& route, const Json& body,
                                     const CallLimit& limit) {
                return carry(name, {method, route, body, limit});
            });
    }
}

AgentAnswer ContainerCluster::carry(const std::string& node, const AgentCall& call) {
    try {
        if (const std::string reason = ruled_out(text_of(call.body, "/type")); !reason.empty()) {
            return refusal(409, reason);
        }
        AgentAnswer reply = answer(node, call);
        if (call.is("GET", "/status") && reply.status == 200) {
            for (Json& fault : reply.body["faults"]) {
                if (const std::string reason = ruled_out(fault.at("type")); !reason.empty()) {
                    fault = FaultAvailability{fault.at("type"), false, reason};
                }
            }
        }
        return reply;
    } catch (const AgentError&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw AgentUnreachable(error.what());
    }
}

void ContainerCluster::join_run(EventSink& events, const std::stop_token& abort) {
    events_ = &events;
    abort_ = abort;
}

void ContainerCluster::note(const std::string& message) const {
    if (events_ != nullptr) {
        events_->note(message);
    }
}

void ContainerCluster::require_real() const {
    if (settings_.flag("cluster.assumed")) {
        settings_.reject("cluster.assumed", "only `validate` can do without the cluster");
    }
}

std::string ContainerCluster::ruled_out(const std::string& type) const {
    if (type == "CpuBurn" || type == "MemoryPressure") {
        return "it would be charged to the agent's container, and hit all else on the machine; CpuThrottle "
               "slows the server alone";
    }
    if (type == "DiskFull" && !contains(settings_.list("safety.allow"), type)) {
        return "a container's volume often shares the machine's disk; if this one does not, name DiskFull in "
               "safety.allow";
    }
    if (type == "WipeData" || type == "CorruptFile") {
        return "a container's files can be reached only while it runs; damage them by a Script action";
    }
    if (type == "Reboot" || type == "PowerLoss") {
        return "it needs an agent on the machine itself, as with <cluster kind=\"hosts\">";
    }
    return {};
}

std::string ContainerCluster::obstacle(const std::string& node, const std::string& type,
                                       const std::string& service) {
    return has_agents_ ? AgentCluster::obstacle(node, type, service) : ruled_out(type);
}

Element ContainerCluster::agent_file() const {
    return {.name = "configuration", .children = {property_element("network.exclusive", "true")}};
}

Strings ContainerCluster::unreachable_services() const {
    Strings sentences;
    for (const Service& service : topology().services) {
        // A container that does not run has no address, and is reported as stopped.
        const auto has_address = [&](const std::string& node) {
            return !topology().node(node).address.empty();
        };
        if (std::ranges::none_of(service.nodes, has_address)) {
            continue;
        }
        if (const std::string problem = why_unreachable(service, advice_on_reach()); !problem.empty()) {
            sentences.push_back(problem);
        }
    }
    return sentences;
}

void ContainerCluster::start(const std::stop_token& stop) {
    bring_agents(stop);
    has_agents_ = true;
    claims_.emplace(agents(), 15s, patience()).take({patience(), stop});
    for (const std::string& sentence : starts_afresh() ? Strings() : unreachable_services()) {
        note(sentence);
    }
}

Strings ContainerCluster::examine() {
    Strings problems = unreachable_services();
    bring_agents(abort_);
    has_agents_ = true;
    return problems;
}

void ContainerCluster::save_logs() {
    map_in_parallel(topology().nodes, [this](const Node& node) { save_logs_of(node.name); });
}

void ContainerCluster::write_log(const std::string& node, const std::string& name,
                                 const std::string& text) const {
    if (!run_dir_.empty() && !text.empty()) {
        fs::create_directories(run_dir_ / "logs" / node);
        replace_file(run_dir_ / "logs" / node / (name + ".log"), text);
    }
}

void add_found_service(Topology& topology, const Config& config, const Element& element, Service service,
                       const std::map<std::string, std::string>& addresses) {
    const std::vector<Settings> written = node_elements(config);
    if (find_named(topology.services, service.name) != nullptr) {
        element.origin.reject("two services are called " + service.name);
    }
    for (const auto& [name, address] : addresses) {
        service.nodes.push_back(name);
        if (find_named(topology.nodes, name) == nullptr) {
            const auto more =
                std::ranges::find(written, name, [](const Settings& node) { return node.text("name"); });
            add_node(topology, more == written.end() ? Node{name, address} : node_from(*more, address),
                     element.origin);
        }
    }
    topology.services.push_back(std::move(service));
}

void check_found_nodes(const Topology& topology, const Config& config) {
    if (topology.services.empty()) {
        cluster_element(config).origin.reject("this <cluster> needs a <service>");
    }
    for (const Settings& node : node_elements(config)) {
        if (find_named(topology.nodes, node.text("name")) == nullptr) {
            node.reject("name", unknown_name("node", node.text("name"), names_of(topology.nodes)));
        }
    }
}

}  // namespace failover
