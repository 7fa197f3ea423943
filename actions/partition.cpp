#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>
#include <failover/actions/partition_shape.hpp>
#include <failover/actions/peer_addresses.hpp>

namespace failover {
namespace {

Strings divided_nodes(const Topology& topology, const std::string& service) {
    return service.empty() ? names_of(topology.nodes) : topology.service(service).nodes;
}

// Throws InputError if the partition cannot be made.
Cuts plan_cuts(const Topology& topology, const std::string& service, const Strings& targets,
               const std::string& shape, bool cut_clients) {
    if (cut_clients) {
        if (shape != "isolate" && shape != "one-way") {
            throw InputError(fmt::format("shape {} cannot cut clients", shape));
        }
        Cuts cuts;
        for (const std::string& target : targets) {
            std::erase(cuts[target] = names_of(topology.nodes), target);
        }
        return cuts;
    }
    Cuts cuts = cuts_for(shape, targets, divided_nodes(topology, service), names_of(topology.nodes));
    for (const auto& [node, peers] : cuts) {
        if (!topology.node(node).faults) {
            throw InputError(
                fmt::format("shape {} would touch {}, which says faults=\"false\"", shape, node));
        }
    }
    return cuts;
}

class Partition final : public AgentAction {
public:
    Partition(const ActionCall& call, Cuts cuts) : AgentAction(call, "Partition"), cuts_(std::move(cuts)) {}

    std::string doing(const std::string& whom) const override {
        const std::string shape = call().params.text("shape");
        if (shape == "ring") {
            return "cutting the nodes into a ring";
        }
        return shape == "isolate"  ? "isolating " + whom
               : shape == "halves" ? "cutting off the half with " + whom
               : shape == "bridge" ? fmt::format("leaving {} as the only bridge", whom)
                                   : fmt::format("cutting {} off one way", whom);
    }

    Strings out_of_action() const override {
        if (call().params.text("clients") == "cut") {
            return call().nodes;
        }
        return cut_off_from_majority(cuts_, divided_nodes(call().context.topology, call().service));
    }

    // These shapes cut links between nodes that are not their targets.
    Strings weakened() const override {
        const std::string shape = call().params.text("shape");
        return shape == "bridge" || shape == "ring" ? divided_nodes(call().context.topology, call().service)
                                                    : Strings();
    }

private:
    LeasedFaults::Requests requests() const override {
        FaultParameters common = parameters_for(fault_type("Partition"), call());
        common["direction"] =
            call().params.text("shape") == "one-way" ? call().params.text("direction") : "both";
        const auto addresses = call().params.text("clients") == "cut"
                                   ? std::nullopt
                                   : std::optional(PeerAddresses(call().context));
        LeasedFaults::Requests requests;
        for (const auto& [node, peers] : cuts_) {
            requests[node] = common;
            requests[node]["peers"] = addresses ? addresses->for_node(node, peers) : "all";
        }
        return requests;
    }

    Cuts cuts_;
};

}  // namespace

ActionType partition_action() {
    ActionType type = agent_action(fault_type("Partition"));
    type.help = "Cuts whole nodes from the other nodes, and leaves clients connected unless told otherwise.";
    type.params = {
        {"shape",
         SettingType::choice,
         "isolate",
         "isolate: each target alone; halves: the targets' half from the other; bridge: only the targets see "
         "both "
         "halves; ring: each node sees two neighbours; one-way: the targets in one direction.",
         {"isolate", "halves", "bridge", "ring", "one-way"}},
        {"direction",
         SettingType::choice,
         "in",
         "For one-way: whether the targets stop receiving or sending.",
         {"in", "out"}},
        {"clients", SettingType::choice, "keep", "Whether clients still reach the targets.", {"keep", "cut"}},
        *find_setting(type.params, "mode"),
    };
    type.obstacle = [on_agent = type.obstacle](const Context& context, const PlannedAction& action,
                                               const Settings& params, const std::string& node) {
        try {
            plan_cuts(context.topology, action.service, {node}, params.text("shape"),
                      params.text("clients") == "cut");
        } catch (const InputError& error) {
            return std::string(error.what());
        }
        return on_agent(context, action, params, node);
    };
    type.make = [](const ActionCall& call) {
        return std::make_unique<Partition>(
            call, plan_cuts(call.context.topology, call.service, call.nodes, call.params.text("shape"),
                            call.params.text("clients") == "cut"));
    };
    return type;
}

}  // namespace failover
