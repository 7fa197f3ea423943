#include <array>

#include <fmt/core.h>

#include <failover/actions/agent_action.hpp>
#include <failover/actions/outage.hpp>
#include <failover/actions/peer_addresses.hpp>
#include <failover/base/error.hpp>
#include <failover/core/cluster.hpp>

namespace failover {
namespace {

class PlainAgentAction final : public AgentAction {
public:
    PlainAgentAction(const ActionCall& call, const FaultType& fault)
        : AgentAction(call, fault.name), fault_(fault) {}

    std::string doing(const std::string& whom) const override {
        return fault_.verb.empty() ? fmt::format("{} on {}", fault_.name, whom)
                                   : fmt::format("{} {} on {}", fault_.verb, call().service, whom);
    }

    Strings out_of_action() const override {
        return nodes_disabled_by(fault_, call(), parameters_for(fault_, call()));
    }

    std::optional<Strings> peers() const override {
        if (!call().params.given("peers") || call().params.text("peers") == "all") {
            return std::nullopt;
        }
        Strings nodes = names_of(call().context.topology.nodes);
        std::erase_if(
            nodes, [this](const std::string& node) { return !contains(call().params.list("peers"), node); });
        return nodes;
    }

private:
    LeasedFaults::Requests requests() const override {
        const FaultParameters parameters = parameters_for(fault_, call());
        LeasedFaults::Requests requests;
        for (const std::string& node : call().nodes) {
            requests[node] = parameters;
        }
        const Strings peers = parameters.contains("peers") ? split(parameters.at("peers")) : Strings();
        const Strings nodes = names_of(call().context.topology.nodes);
        if (std::ranges::find_first_of(peers, nodes) != peers.end()) {
            const PeerAddresses addresses(call().context);
            for (auto& [node, request] : requests) {
                request["peers"] = addresses.for_node(node, peers);
            }
        }
        return requests;
    }

    const FaultType& fault_;
};

FaultParameters request_parameters(const FaultType& fault, const std::string& service,
                                   const Settings& params) {
    FaultParameters parameters;
    for (const std::string& name : params.given_under("")) {
        if (find_setting(fault.parameters, name) != nullptr) {
            parameters[name] = params.text(name);
        }
    }
    if (fault.service != ServiceUse::none && !service.empty()) {
        parameters["service"] = service;
    }
    return parameters;
}

std::string agent_obstacle(const FaultType& fault, const Context& context, const PlannedAction& action,
                           const Settings& params, const std::string& node) {
    try {
        check_parameters(fault, request_parameters(fault, action.service, params));
        if (params.given("peers")) {
            check_peers(context.topology, params.list("peers"));
        }
    } catch (const InputError& error) {
        return error.what();
    }
    if (params.given("peers") && params.list("peers") == Strings{node} &&
        contains(split(action.target), node)) {
        return fmt::format("peers names only {}, which is the target itself", node);
    }
    // An agent with a file of its own may know a port that the campaign does not.
    if (takes_port(fault) && !params.given("port") && context.topology.traits.starts_services &&
        !action.service.empty() && context.topology.service(action.service).port == 0) {
        return fmt::format("it needs `port`, since service {} declares none", action.service);
    }
    if (context.cluster == nullptr) {
        return {};
    }
    const std::string service = fault.service == ServiceUse::required ? action.service : "";
    const std::string reason = context.cluster->obstacle(node, fault.name, service);
    return reason.empty() ? "" : fmt::format("on {}, {}", node, reason);
}

ActionClass action_class(FaultClass fault_class) {
    constexpr std::array classes{ActionClass::held, ActionClass::down, ActionClass::one_shot};
    return classes.at(static_cast<std::size_t>(fault_class));
}

}  // namespace

bool takes_port(const FaultType& fault) {
    return find_setting(fault.parameters, "port") != nullptr;
}

Strings AgentAction::node_addresses() const {
    const Topology& topology = call_.context.topology;
    Strings addresses;
    for (const Node& node : topology.nodes) {
        addresses.push_back(topology.address_of(node.name));
    }
    return addresses;
}

Proof AgentAction::inject(const std::stop_token& stop) {
    addresses_ = node_addresses();
    return faults_.apply(requests(), stop);
}

// A cut names addresses, so a peer that has moved would otherwise get round it.
void AgentAction::hold() {
    faults_.renew();
    if (const Strings now = node_addresses(); std::exchange(addresses_, now) != now) {
        if (const Proof extended = faults_.apply(requests(), {}); !extended.proven) {
            throw std::runtime_error("it could not follow a node to its new address: " + extended.reason());
        }
    }
}

FaultParameters parameters_for(const FaultType& fault, const ActionCall& call) {
    return request_parameters(fault, call.service, call.params);
}

ActionType agent_action(const FaultType& fault) {
    return {
        .name = fault.name,
        .help = fault.help,
        .kind = action_class(fault.fault_class),
        .lasts = fault.fault_class != FaultClass::one_shot,
        .destructive = fault.destructive,
        .needs_service = fault.service == ServiceUse::required,
        .params = fault.parameters,
        .obstacle = std::bind_front(agent_obstacle, std::cref(fault)),
        .make = [&fault](const ActionCall& call) { return std::make_unique<PlainAgentAction>(call, fault); },
        .contact = fault.contact,
        .may_end_service = fault.may_end_service,
        .service_supplies = takes_port(fault) ? "port" : "",
    };
}

}  // namespace failover
