#include <set>

#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>
#include <failover/actions/partition_shape.hpp>
#include <failover/actions/peer_addresses.hpp>
#include <failover/core/target.hpp>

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

// The nodes that `from` names. Without `holders_of`, a role stands for every node. Throws InputError.
Strings other_side(const Topology& topology, const Settings& params,
                   const std::function<Strings(const std::string&)>& holders_of) {
    constexpr std::string_view service_prefix = "service:";
    if (params.text("clients") == "cut" ||
        (params.text("shape") != "isolate" && params.text("shape") != "one-way")) {
        throw InputError(
            "`from` goes only with the shapes isolate and one-way, and leaves clients connected");
    }
    std::set<std::string> nodes;
    for (const Selector& selector : Target::parse(params.text("from")).selectors) {
        Strings named = names_of(topology.nodes);
        if (selector.kind == Selector::Kind::role) {
            named = holders_of ? holders_of(selector.argument) : named;
        } else if (selector.kind != Selector::Kind::node) {
            throw InputError("`from` takes nodes, role:NAME and service:NAME, but not " + selector.text());
        } else if (selector.argument.starts_with(service_prefix)) {
            named = topology.service(trim(selector.argument.substr(service_prefix.size()))).nodes;
        } else {
            named = {topology.node(selector.argument).name};
        }
        if (named.empty()) {
            throw InputError("no node fits from=" + selector.text());
        }
        nodes.insert(named.begin(), named.end());
    }
    return {nodes.begin(), nodes.end()};
}

// Throws InputError if a target would be cut from nobody.
Cuts cuts_from(const Strings& targets, const Strings& others) {
    Cuts cuts;
    for (const std::string& target : targets) {
        std::erase(cuts[target] = others, target);
        if (cuts[target].empty()) {
            throw InputError(fmt::format("`from` names only {}, which is the target itself", target));
        }
    }
    return cuts;
}

class Partition final : public AgentAction {
public:
    Partition(const ActionCall& call, Cuts cuts) : AgentAction(call, "Partition"), cuts_(std::move(cuts)) {}

    std::string doing(const std::string& whom) const override {
        const std::string shape = call().params.text("shape");
        if (call().params.given("from")) {
            return fmt::format("cutting {} off from {}{}", whom, join(cuts_.begin()->second),
                               shape == "one-way" ? " one way" : "");
        }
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

    std::optional<Strings> peers() const override {
        return call().params.given("from") ? std::optional(cuts_.begin()->second) : std::nullopt;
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
        {"from", SettingType::list, "",
         "The other side of the cut, as nodes, role:NAME or service:NAME; by default every other node."},
        {"clients", SettingType::choice, "keep", "Whether clients still reach the targets.", {"keep", "cut"}},
        *find_setting(type.params, "mode"),
    };
    type.obstacle = [on_agent = type.obstacle](const Context& context, const PlannedAction& action,
                                               const Settings& params, const std::string& node) {
        try {
            if (params.given("from")) {
                cuts_from(
                    Target::parse(action.target).is({Selector::Kind::node, node}) ? Strings{node} : Strings(),
                    other_side(context.topology, params, {}));
            }
            plan_cuts(context.topology, action.service, {node}, params.text("shape"),
                      params.text("clients") == "cut");
        } catch (const InputError& error) {
            return std::string(error.what());
        }
        return on_agent(context, action, params, node);
    };
    type.make = [](const ActionCall& call) {
        if (call.params.given("from")) {
            return std::make_unique<Partition>(
                call, cuts_from(call.nodes, other_side(call.context.topology, call.params, call.holders_of)));
        }
        return std::make_unique<Partition>(
            call, plan_cuts(call.context.topology, call.service, call.nodes, call.params.text("shape"),
                            call.params.text("clients") == "cut"));
    };
    return type;
}

}  // namespace failover
