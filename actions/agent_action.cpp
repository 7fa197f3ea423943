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
        : AgentAction(call, fault.name, requests_for(call, fault)), fault_(fault) {}

    std::string doing(const std::string& whom) const override {
        static const std::map<std::string, std::string> verbs{{"KillProcess", "killing"},
                                                              {"StopProcess", "stopping"},
                                                              {"RestartProcess", "restarting"},
                                                              {"PauseProcess", "pausing"}};
        return verbs.contains(fault_.name)
                   ? fmt::format("{} {} on {}", verbs.at(fault_.name), call().service, whom)
                   : fmt::format("{} on {}", fault_.name, whom);
    }

    Strings out_of_action() const override {
        return nodes_disabled_by(fault_, call(), parameters_for(fault_, call()));
    }

private:
    static LeasedFaults::Requests requests_for(const ActionCall& call, const FaultType& fault) {
        const FaultParameters parameters = parameters_for(fault, call);
        LeasedFaults::Requests requests;
        for (const std::string& node : call.nodes) {
            requests[node] = parameters;
        }
        const Strings peers = parameters.contains("peers") ? split(parameters.at("peers")) : Strings();
        const Strings nodes = names_of(call.context.topology.nodes);
        if (std::ranges::find_first_of(peers, nodes) != peers.end()) {
            const PeerAddresses addresses(call.context);
            for (auto& [node, request] : requests) {
                request["peers"] = addresses.for_node(node, peers);
            }
        }
        return requests;
    }

    const FaultType& fault_;
};

// Whether the fault acts on one port, which is by default its service's.
bool takes_port(const FaultType& fault) {
    return find_setting(fault.parameters, "port") != nullptr;
}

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
    // A lab's agents know no more about a service than the campaign does.
    if (takes_port(fault) && !params.given("port") && context.topology.lab && !action.service.empty() &&
        context.topology.service(action.service).port == 0) {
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
