// Runs a task's actions side by side, each in a thread of its own: wait, choose nodes, journal, inject, hold,
// heal. Whatever goes wrong, every fault that may have been applied is healed before this returns.
#pragma once

#include <failover/campaign/action_result.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

TaskResult run_actions(const CampaignParts& parts, const Task& task);

}  // namespace failover
