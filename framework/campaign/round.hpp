// One task, from its `planned` record to its `finished` one. Runs in the campaign's thread.
#pragma once

#include <failover/campaign/action_result.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

struct RoundResult {
    Judgement judgement;
    TaskResult task;
    bool cut_short = false;  // the end of the campaign, or of its hours, left it unjudged
    bool set_aside = false;  // it held only offers that met nothing, so another task takes its place
};

// The cluster is healthy on entry. `standing` is a finding that every task of this run has, if any.
RoundResult run_round(const CampaignParts& parts, const Task& task, DataValidator& validator,
                      const std::optional<Finding>& standing);

}  // namespace failover
