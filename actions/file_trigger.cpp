// on.file: an action that waits until its service changes a file. The agent stops the service at that very
// call, and the action then strikes the stopped service.
#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>
#include <failover/base/parallel.hpp>
#include <failover/core/cluster.hpp>
#include <machine-failover/client/client.hpp>
#include <machine-failover/protocol/file_pattern.hpp>

namespace failover {
namespace {

constexpr const char* watch_type = "WatchFiles";

Declarations trigger_parameters() {
    return {
        {.name = "on.file",
         .help =
             "A pattern. The action waits until the service changes a file in its directory that matches."},
        {.name = "on.calls",
         .type = SettingType::list,
         .fallback = "create,write,truncate,rename,remove",
         .help = "The kinds of call that count as such a change.",
         .choices = find_setting(fault_type(watch_type).parameters, "calls")->choices},
        {.name = "on.count",
         .type = SettingType::integer,
         .fallback = "1",
         .help = "Which of those calls fires it.",
         .min = 1,
         .max = 1e9},
        {.name = "on.wait",
         .type = SettingType::duration,
         .help = "How long it waits for that call; by default the action's timeout.",
         .min = 1}};
}

// The action's service, or else the system's or the only one. Empty if that leaves a choice.
std::string watched_service(const Context& context, const std::string& named) {
    if (!named.empty()) {
        return named;
    }
    if (context.topology.services.size() == 1) {
        return context.topology.services.front().name;
    }
    return context.settings.given("system")
               ? context.registry.systems.at(context.settings.text("system")).service
               : "";
}

ActionCall watching_call(ActionCall call) {
    call.id += "-watch";
    call.service = watched_service(call.context, call.service);
    return call;
}

class FileTriggered final : public Action {
public:
    FileTriggered(const ActionCall& call, std::unique_ptr<Action> action)
        : call_(watching_call(call)), action_(std::move(action)), watch_(call_, watch_type) {}

    std::string doing(const std::string& whom) const override {
        return fmt::format("{} at the {} of {}", action_->doing(whom), noun_of(firing_.value("call", "")),
                           printable(firing_.value("file", call_.params.text("on.file"))));
    }
    Strings out_of_action() const override { return action_->out_of_action(); }
    bool has_trigger() const override { return true; }

    Proof arm(const std::stop_token& stop) override {
        LeasedFaults::Requests requests;
        for (const std::string& node : watched_nodes()) {
            requests[node] = {{"service", call_.service},
                              {"file", call_.params.text("on.file")},
                              {"calls", call_.params.text("on.calls")},
                              {"stop.at", call_.params.text("on.count")}};
        }
        if (requests.empty()) {
            return {false, {{"reason", "none of its nodes runs " + call_.service}}};
        }
        return watch_.apply(requests, stop);
    }

    Proof await_firing(const std::stop_token& stop) override {
        const Duration wait =
            call_.params.given("on.wait") ? call_.params.duration("on.wait") : call_.timeout;
        const Instant deadline = Clock::now() + wait;
        std::stop_source decided;
        const std::stop_callback on_stop(stop, [&] { decided.request_stop(); });
        const Strings nodes = watched_nodes();
        for (const Json& firing : map_in_parallel(
                 nodes, [&](const std::string& node) { return await_firing_on(node, deadline, decided); })) {
            firing_ = firing_.empty() ? firing : firing_;
        }
        if (!firing_.empty()) {
            return {true, firing_};
        }
        return {false,
                {{"reason",
                  fmt::format("{} made {} to a file that matches '{}' in {}", call_.service,
                              call_.params.integer("on.count") == 1 ? "no such change" : "too few changes",
                              call_.params.text("on.file"), format_duration(wait))}}};
    }

    Proof inject(const std::stop_token& stop) override {
        injected_ = true;
        Proof proof = action_->inject(stop);
        proof.evidence["firing"] = firing_;
        return proof;
    }

    void hold() override { action_->hold(); }

    // The watch goes first, since it may still keep a paused service stopped.
    Proof heal() override {
        Proof released = watch_.heal();
        if (!injected_) {
            return released;
        }
        Proof healed = action_->heal();
        healed.evidence["watch"] = released.evidence;
        if (!released.proven && std::exchange(healed.proven, false)) {
            healed.evidence["reason"] = released.reason();
        }
        return healed;
    }

private:
    static std::string noun_of(const std::string& call) {
        static const std::map<std::string, std::string> nouns{
            {"create", "creation"}, {"truncate", "truncation"}, {"remove", "removal"}, {"", "change"}};
        return nouns.contains(call) ? nouns.at(call) : call;
    }

    Strings watched_nodes() const {
        Strings nodes = call_.nodes;
        const Service& service = call_.context.topology.service(call_.service);
        std::erase_if(nodes, [&](const std::string& node) { return !contains(service.nodes, node); });
        return nodes;
    }

    // Empty if the node has not fired by the deadline, or by the time that another has.
    Json await_firing_on(const std::string& node, Instant deadline, std::stop_source& decided) const {
        const AgentClient& agent = *call_.context.cluster->agent(node);
        try {
            do {
                const Json answer = agent.call("GET", fmt::format("/faults/{}/firing", call_.id), {},
                                               {call_.timeout, decided.get_token()});
                if (Json firing = answer.at("firing"); firing.is_object()) {
                    decided.request_stop();
                    firing["node"] = node;
                    return firing;
                }
            } while (Clock::now() < deadline && !decided.stop_requested());
        } catch (const AgentError&) {
            // A request that was cut short because the wait is over is no trouble.
            if (decided.request_stop()) {
                throw;
            }
        }
        return Json::object();
    }

    ActionCall call_;
    std::unique_ptr<Action> action_;
    LeasedFaults watch_;
    Json firing_ = Json::object();
    bool injected_ = false;
};

std::string trigger_obstacle(const Context& context, const PlannedAction& action, const Settings& params,
                             const std::string& node) {
    if (!params.given("on.file")) {
        const Strings given = params.given_under("on.");
        return given.empty() ? "" : given.front() + " needs on.file";
    }
    try {
        check_file_pattern(params, "on.file");
    } catch (const InputError& error) {
        return error.what();
    }
    const std::string name = watched_service(context, action.service);
    const Service* const service = find_named(context.topology.services, name);
    if (service == nullptr) {
        return "on.file needs a service: one of " + join(names_of(context.topology.services));
    }
    const bool may_ask = context.cluster != nullptr && contains(service->nodes, node);
    const std::string reason = may_ask ? context.cluster->obstacle(node, watch_type, name) : "";
    return reason.empty() ? "" : fmt::format("on.file cannot watch {} on {}: {}", name, node, reason);
}

}  // namespace

ActionType with_file_trigger(ActionType type) {
    type.params = type.params + trigger_parameters();
    type.obstacle = [own = type.obstacle](const Context& context, const PlannedAction& action,
                                          const Settings& params, const std::string& node) {
        const std::string reason = own(context, action, params, node);
        return reason.empty() ? trigger_obstacle(context, action, params, node) : reason;
    };
    type.make = [own = type.make](const ActionCall& call) -> std::unique_ptr<Action> {
        return call.params.given("on.file") ? std::make_unique<FileTriggered>(call, own(call)) : own(call);
    };
    return type;
}

ActionType watch_files_action() {
    ActionType type = agent_action(fault_type(watch_type));
    // Stopping the service is left to on.file, whose action counts it as out of action.
    std::erase_if(type.params, [](const Setting& param) { return param.name == "stop.at"; });
    type.only_observes = true;
    return type;
}

}  // namespace failover
