// Whether the cluster comes back after a task's faults have healed. Runs in the campaign's thread.
#pragma once

#include <failover/campaign/action_result.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

// Sets the timeline's `recovered` if the cluster converged.
Judgement await_recovery(const CampaignParts& parts, DataValidator& validator, TaskResult& result);

}  // namespace failover
