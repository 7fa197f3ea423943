// Whether a task's faults met the system's own work. Runs in the campaign's thread, after recovery.
#pragma once

#include <failover/campaign/action_result.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

// Fills in `hidden_by`, and replaces the findings of the actions that met nothing. Returns the finding for a
// task in which nothing met anything, unless an action's own says so already.
std::optional<Finding> judge_contact(const CampaignParts& parts, TaskResult& result);

// "NetworkDelay on n1 (leader) met no packets; check `ports`".
std::string describe_idleness(const Context& context, const ActionResult& action);

}  // namespace failover
