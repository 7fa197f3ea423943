// Whether the cluster comes back after a task's faults have healed. Runs in the campaign's thread.
#pragma once

#include <failover/campaign/action_result.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

// Sets the timeline's `recovered` if the cluster converged.
Judgement await_recovery(const CampaignParts& parts, DataValidator& validator, TaskResult& result);

// Makes a failure to recover inconclusive if the controller was `stalled` for 10 s, and for a quarter of the
// `timeout` for recovery. A machine that is so short of CPU starves a lab's servers too.
void excuse_starved_recovery(Judgement& recovery, Duration stalled, Duration timeout);

// The threads that ran or waited to, for each processor, averaged over about the last minute.
double machine_load();

// Makes an outage or a failure to recover inconclusive if a lab's machine had a `load` of 25 or more.
// Its servers are then starved, though the controller, which mostly sleeps, may not be. A minute's average
// says nothing about a task that `lasted` under 30 s.
void excuse_overloaded_lab(Judgement& judgement, double load, Duration lasted);

}  // namespace failover
