#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <failover/hosts/host_cluster.hpp>

namespace failover {
namespace {

constexpr Duration claim_lease = 15s;

Settings host_attributes(const Config& config, const Element& node) {
    node.allow_children({});
    return config.attributes(node, common_node_attributes() + Declarations{{"address"}, {"agent"}});
}

Topology host_topology(const Config& config, const Settings& settings) {
    const Element& cluster = cluster_element(config);
    Topology topology{.name = settings.text("cluster.name")};
    for (const Element& element : cluster.children) {
        if (element.name == "node") {
            const Settings node = host_attributes(config, element);
            const std::string address = node.text(node.given("address") ? "address" : "name");
            add_node(topology, {node.text("name"), address, node.flag("faults")}, element.origin);
        }
    }
    if (topology.nodes.empty()) {
        cluster.origin.reject("<cluster> needs either <node> elements or lab=\"true\"");
    }
    for (const Element& element : cluster.children) {
        if (element.name == "service") {
            element.allow_children({});
            add_service(topology, config.attributes(element, common_service_attributes()), element.origin);
        }
    }
    return topology;
}

AgentEndpoint endpoint_at(std::string url, const Settings& settings) {
    if (!settings.given("agent.token.file") && !settings.given("agent.token")) {
        throw InputError("an agent always needs a token: set agent.token.file");
    }
    return {.url = std::move(url),
            .token = settings.given("agent.token.file") ? read_secret(settings.path("agent.token.file"))
                                                        : settings.text("agent.token"),
            .ca = settings.path("agent.tls.ca"),
            .cert = settings.path("agent.tls.cert"),
            .key = settings.path("agent.tls.key"),
            .cluster = settings.text("cluster.name")};
}

std::string claim_owner() {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("the campaign with pid {} on {}", getppid(), host.data());
}

// A refusal is the configuration's fault; silence is not.
template <typename Request>
auto ask_agent(const std::string& node, const Request& request) {
    try {
        return request();
    } catch (const AgentRefused& error) {
        throw InputError(fmt::format("the agent on {} refuses: {}", node, error.what()));
    } catch (const AgentError& error) {
        throw AgentUnreachable(fmt::format("cannot reach the agent on {}: {}", node, error.what()));
    }
}

}  // namespace

Declarations HostCluster::settings() {
    return {
        {"cluster.name", SettingType::name, "",
         "Must equal each agent's, so that a campaign cannot hit the wrong cluster."},
        {"agent.token.file", SettingType::secret_path, "", "A file that holds the agents' token."},
        {"agent.token", SettingType::secret, "", "The agents' token, written as ${env.NAME}."},
        {"agent.tls.ca", SettingType::path, "", "The authority that signed the agents' certificates."},
        {"agent.tls.cert", SettingType::path, "", "The controller's certificate, for mutual TLS."},
        {"agent.tls.key", SettingType::secret_path, "", "Its private key."},
    };
}

HostCluster::HostCluster(const Config& config, const Settings& settings)
    : AgentCluster(host_topology(config, settings)) {
    std::string gateway = cluster_attributes(config).text("gateway");
    gateway.erase(gateway.find_last_not_of('/') + 1);
    for (const Element& element : cluster_element(config).children) {
        if (element.name != "node") {
            continue;
        }
        const Settings node = host_attributes(config, element);
        const std::string name = node.text("name");
        try {
            if (node.given("agent")) {
                agents()[name] = std::make_unique<AgentClient>(endpoint_at(node.text("agent"), settings));
            } else if (node.flag("faults") && !gateway.empty()) {
                agents()[name] =
                    std::make_unique<AgentClient>(endpoint_at(gateway + "/v1/nodes/" + name, settings));
            } else if (node.flag("faults")) {
                throw InputError(
                    fmt::format("node {} needs agent=, ssh=, salt=, a gateway or faults=\"false\"", name));
            }
        } catch (const InputError& error) {
            element.origin.reject(error.what());
        }
    }
}

HostCluster::~HostCluster() {
    if (claim_keeper_.joinable()) {
        claim_keeper_ = {};
        release_claims();
    }
}

void HostCluster::release_claims() {
    map_in_parallel(agents(), [](const Agents::value_type& entry) {
        try {
            entry.second->release({5s});
        } catch (const AgentError& error) {
            log::warning("{} stays claimed for up to {}: {}", entry.first, format_duration(claim_lease),
                         error.what());
        }
    });
}

void HostCluster::check_agent(const std::string& node, const AgentStatus& status) const {
    if (status.cluster != topology().name) {
        throw InputError(
            fmt::format("the agent on {} belongs to cluster '{}', and this campaign's cluster.name is '{}'",
                        node, status.cluster, topology().name));
    }
}

void HostCluster::connect(const std::stop_token& stop) {
    map_in_parallel(agents(), [&](const Agents::value_type& entry) {
        check_agent(entry.first, ask_agent(entry.first, [&] { return entry.second->status({30s, stop}); }));
    });
}

void HostCluster::start(const std::stop_token& stop) {
    claim_keeper_ = std::jthread([this](const std::stop_token& done) {
        while (sleep_for(claim_lease / 3, done)) {
            map_in_parallel(agents(), [&](const Agents::value_type& entry) {
                try {
                    entry.second->claim(claim_owner(), claim_lease, {claim_lease / 3, done});
                } catch (
                    const AgentError&) {  // NOLINT(bugprone-empty-catch): the next fault there reports it
                }
            });
        }
    });
    // In one order, so that of two campaigns that start together one gets every node.
    for (const Agents::value_type& entry : agents()) {
        const std::string& node = entry.first;
        ask_agent(node, [&] { entry.second->claim(claim_owner(), claim_lease, {30s, stop}); });
        const auto faults = ask_agent(node, [&] { return entry.second->list({30s, stop}); });
        if (!faults.empty()) {
            throw ServiceNotReady(
                fmt::format("{} is still in force on {}; `failover heal` undoes it", faults[0].type, node));
        }
    }
}

}  // namespace failover
