// What became of a task's actions. Plain values.
#pragma once

#include <failover/campaign/faults_in_force.hpp>
#include <failover/core/action.hpp>
#include <failover/core/journal.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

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
    std::optional<Finding> finding;

    // It was in force, and is not known to have met nothing.
    bool struck() const { return applied.proven && contact != 0; }
};

struct TaskResult {
    std::vector<ActionResult> actions;
    Timeline timeline;
    std::vector<NodeDowntime> downtimes;
    std::vector<Reach> dead;  // the services that were not running when the wait for recovery ended
};

// As in a `finished` record.
void to_json(Json& json, const ActionResult& result);

}  // namespace failover
