// Runs a task's actions side by side, each in a thread of its own: wait, choose nodes, journal, inject, hold,
// heal. Whatever goes wrong, every fault that may have been applied is healed before this returns.
#pragma once

#include <failover/campaign/stage.hpp>

namespace failover {

struct ActionResult {
    PlannedAction plan;
    Placement placement;
    std::optional<FaultPeriod> period;  // nothing: it was never injected
    Proof applied;
    Proof healed;
    std::optional<Finding> finding;
};

struct TaskResult {
    std::vector<ActionResult> actions;
    Timeline timeline;
};

TaskResult run_actions(const Stage& stage, const Task& task);

// As in a `finished` record.
void to_json(Json& json, const ActionResult& result);

}  // namespace failover
