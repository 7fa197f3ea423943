#include <array>

#include <fmt/core.h>

#include <failover/actions/agent_action.hpp>
#include <failover/base/error.hpp>
#include <failover/base/resolve.hpp>
#include <failover/core/cluster.hpp>

namespace failover {
namespace {

class PlainAgentAction final : public AgentAction {
public:
    PlainAgentAction(const ActionCall& call, const FaultType& fault)
        : AgentAction(call, fault.name, same_for_all(call, fault)), fault_(fault) {}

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
        static const Strings disabling{"PauseProcess", "RestartProcess", "Reboot", "NetworkDown"};
        const bool blocks_service =
            fault_.name == "BlockPort" && !call().params.given("port") && !call().params.given("peers");
        const bool disables =
            fault_.fault_class == FaultClass::down || contains(disabling, fault_.name) || blocks_service;
        return disables ? call().nodes : Strings();
    }

private:
    static LeasedFaults::Requests same_for_all(const ActionCall& call, const FaultType& fault) {
        const FaultParameters parameters = parameters_for(fault, call);
        LeasedFaults::Requests requests;
        for (const std::string& node : call.nodes) {
            requests[node] = parameters;
        }
        return requests;
    }

    const FaultType& fault_;
};

FaultParameters request_parameters(const FaultType& fault, const Topology& topology,
                                   const std::string& service, const Settings& params) {
    FaultParameters parameters;
    for (const std::string& name : params.given_under("")) {
        if (find_setting(fault.parameters, name) != nullptr) {
            parameters[name] = params.text(name);
        }
    }
    if (parameters.contains("peers")) {
        Strings peers = split(parameters["peers"]);
        for (std::string& peer : peers) {
            const bool is_node = find_named(topology.nodes, peer) != nullptr;
            peer = is_node ? addresses_of(topology, {peer}) : peer;
        }
        parameters["peers"] = join(peers, ",");
    }
    if (fault.service != ServiceUse::none && !service.empty()) {
        parameters["service"] = service;
    }
    return parameters;
}

std::string agent_obstacle(const FaultType& fault, const Context& context, const PlannedAction& action,
                           const Settings& params, const std::string& node) {
    try {
        check_parameters(fault, request_parameters(fault, context.topology, action.service, params));
    } catch (const InputError& error) {
        return error.what();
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

std::string addresses_of(const Topology& topology, const Strings& nodes) {
    Strings addresses;
    for (const std::string& name : nodes) {
        addresses.push_back(join(resolve(topology.node(name).address), ","));
        if (addresses.back().empty()) {
            throw std::runtime_error(fmt::format("cannot resolve {}", topology.node(name).address));
        }
    }
    return join(addresses, ",");
}

FaultParameters parameters_for(const FaultType& fault, const ActionCall& call) {
    return request_parameters(fault, call.context.topology, call.service, call.params);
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
    };
}

}  // namespace failover
