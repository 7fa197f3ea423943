#include <failover/actions/outage.hpp>
#include <failover/actions/partition_shape.hpp>
#include <failover/core/registry.hpp>

namespace failover {
namespace {

// The call's service, or else the system's, or else all of them.
std::vector<Service> services_concerned(const ActionCall& call) {
    const Context& context = call.context;
    if (!call.service.empty()) {
        return {context.topology.service(call.service)};
    }
    if (context.settings.given("system")) {
        const std::string& name = context.registry.systems.at(context.settings.text("system")).service;
        if (const Service* const service = find_named(context.topology.services, name)) {
            return {*service};
        }
    }
    return context.topology.services;
}

// The nodes that `peers` names, or whose address it gives.
Strings nodes_among(const Topology& topology, const Strings& peers) {
    Strings nodes;
    for (const Node& node : topology.nodes) {
        if (contains(peers, node.name) || contains(peers, node.address)) {
            nodes.push_back(node.name);
        }
    }
    return nodes;
}

}  // namespace

Strings nodes_disabled_by(const FaultType& fault, const ActionCall& call, FaultParameters parameters) {
    const auto disables = [&](int port) {
        const Settings params = check_parameters(fault, parameters);
        return fault.fault_class == FaultClass::down || (fault.disables && fault.disables(params, port)) ||
               (fault.stall && fault.stall(params, port) >= call.context.settings.duration("client.timeout"));
    };
    if (disables(0)) {
        return call.nodes;
    }
    Strings disabled;
    const auto add = [&](const std::string& node) {
        if (!contains(disabled, node)) {
            disabled.push_back(node);
        }
    };
    const std::vector<Service> services = services_concerned(call);
    for (const Service& service : services) {
        for (const std::string& node : disables(service.port) ? call.nodes : Strings()) {
            if (contains(service.nodes, node)) {
                add(node);
            }
        }
    }
    // A fault that stops all traffic with some nodes is a partition by another name.
    const auto peers = parameters.extract("peers");
    if (peers && find_setting(fault.parameters, "port") == nullptr && disables(0)) {
        Cuts cuts;
        for (const std::string& node : call.nodes) {
            Strings others = nodes_among(call.context.topology, split(peers.mapped()));
            std::erase(others, node);
            if (!others.empty()) {
                cuts[node] = others;
            }
        }
        for (const Service& service : cuts.empty() ? std::vector<Service>() : services) {
            std::ranges::for_each(cut_off_from_majority(cuts, service.nodes), add);
        }
    }
    return disabled;
}

}  // namespace failover
