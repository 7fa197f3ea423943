// One task, from its `planned` record to its `finished` one. Runs in the campaign's thread.
#pragma once

#include <failover/campaign/stage.hpp>

namespace failover {

// The cluster is healthy on entry. `standing` is a finding that every task of this run has, if any.
Judgement run_round(const Stage& stage, const Task& task, DataValidator& validator,
                    const std::optional<Finding>& standing);

}  // namespace failover
