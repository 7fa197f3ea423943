// What became of a task's actions. Plain values.
#pragma once

#include <failover/campaign/faults_in_force.hpp>
#include <failover/core/action.hpp>
#include <failover/core/policy.hpp>
#include <failover/core/verdict.hpp>
#include <failover/record/journal.hpp>

namespace failover {

// What the campaign acts on among a proof's evidence.
struct ProofFacts {
    explicit ProofFacts(const Proof& proof);

    std::optional<std::int64_t> contact;
    std::string lapse;                         // why the fault ended before its heal, or empty
    bool refused = false;                      // the state of every node ruled the fault out
    Strings untouched;                         // the nodes on which it was surely not applied
    std::map<std::string, Duration> in_force;  // by node, where a supervisor ended the fault early
};

struct ActionResult {
    PlannedAction plan;
    Placement placement;
    Footprint footprint;
    std::optional<FaultPeriod> period;  // nothing: it was never injected
    Proof applied;
    Proof healed;
    // How much of the system's own work met it. Nothing if that cannot be counted.
    std::optional<std::int64_t> contact;
    Strings hidden_by;  // the ids of the actions that explain why it met nothing
    bool leaves_damage = false;
    bool took_out_leader = false;  // of a service that has other nodes
    std::optional<Finding> finding;

    // It was in force, and is not known to have met nothing.
    bool struck() const { return applied.proven && contact != 0; }
};

struct TaskResult {
    std::vector<ActionResult> actions;
    Timeline timeline;
    TaskCourse course;
    std::vector<NodeDowntime> downtimes;
    std::vector<Reach> dead;  // the services that were not running when the wait for recovery ended
};

event::ActionRecord record_of(const ActionResult& result);

}  // namespace failover
