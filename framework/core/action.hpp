// One fault or operation, from injection to healing. An Action belongs to one thread.
#pragma once

#include <memory>

#include <failover/base/proof.hpp>
#include <failover/core/context.hpp>
#include <failover/core/task.hpp>

namespace failover {

// What healing means.
enum class ActionClass {
    held,       // undoing it
    down,       // starting the service again
    one_shot,   // nothing
    operation,  // whatever the action says; the controller runs it, with no lease
};

std::string_view to_string(ActionClass kind);

// Everything that was decided at injection. What it refers to outlives the Action.
struct ActionCall {
    const Context& context;
    std::string id;  // unique across runs, and a plain name
    std::string service;
    Strings nodes;
    Settings params;
    Duration timeout;  // for inject(), and again for heal()
    // The service's present leader, or empty if none appears within `timeout`.
    std::function<std::string()> leader;
    // Waits until the whole cluster is healthy. Returns false on time-out or stop.
    std::function<bool(const std::stop_token&)> await_health;
    // For a type that takes one node at a time: waits until the safety limit and the task's other faults let
    // it take `node` out of action, in the place of the node before. Returns why they never did, or empty.
    std::function<std::string(const std::string& node)> await_turn_of;
    // The nodes that held this role when the action was placed.
    std::function<Strings(const std::string& role)> holders_of;
};

class Action {
public:
    virtual ~Action() = default;

    // For the summary: "isolating n1 (leader)", where `whom` is "n1 (leader)".
    virtual std::string doing(const std::string& whom) const = 0;
    // The nodes on which the service cannot serve while this is in force.
    virtual Strings out_of_action() const { return {}; }
    // The nodes that go on serving, but whose quorum then depends on every one of them.
    virtual Strings weakened() const { return {}; }
    // For a fault on traffic: the nodes at its other end. Nothing stands for all.
    virtual std::optional<Strings> peers() const { return std::nullopt; }
    // Whether it may change the cluster for good, so that a later task fails. A destructive type always may.
    virtual bool leaves_damage() const { return false; }

    // Whether it returns or throws, heal() follows.
    virtual Proof inject(const std::stop_token& stop) = 0;
    // Called about once a second while the fault lasts. Throws if the fault has ended by itself.
    virtual void hold() {}
    // An exception, or a proof that is not proven, means that something may be left behind.
    virtual Proof heal() = 0;

    // Whether it waits for the system to do something. Then arm() and await_firing() come before inject(),
    // which is left out unless both are proven. heal() follows arm() in any case.
    virtual bool has_trigger() const { return false; }
    virtual Proof arm(const std::stop_token& /*stop*/) { return {.proven = true}; }
    // Proven once the trigger has fired, and not proven if it has waited in vain. Throws if it broke.
    virtual Proof await_firing(const std::stop_token& /*stop*/) { return {.proven = true}; }
};

struct ActionType {
    std::string name;
    std::string help;
    ActionClass kind = ActionClass::held;
    bool lasts = true;         // it has a duration
    bool destructive = false;  // it needs safety.allow
    bool needs_service = true;
    bool one_node_at_a_time = false;  // counts as one node against safety.max.nodes
    std::string default_target = "random";
    Declarations params;
    // Optional: why the action cannot work on this node, or empty.
    std::function<std::string(const Context&, const PlannedAction&, const Settings& params,
                              const std::string& node)>
        obstacle;
    // Has no effect by itself: the campaign may make an action and drop it.
    std::function<std::unique_ptr<Action>(const ActionCall&)> make;
    ContactKind contact;
    // A sound service may exit because of this action, and the campaign then starts it again.
    bool may_end_service = false;
    // A parameter whose default comes from the service. Where it is not given, the action needs a service.
    std::string service_supplies;
    // inject() may be stopped half-way when schedule.hours end, since heal() undoes whatever it has done.
    bool cancellable = false;
    // It injects nothing, so it cannot stand in for a fault of its task that met nothing.
    bool only_observes = false;
};

}  // namespace failover
