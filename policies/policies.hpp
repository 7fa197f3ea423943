// The built-in policies.
#pragma once

#include <failover/base/random.hpp>
#include <failover/core/registry.hpp>
#include <failover/core/target.hpp>
#include <failover/record/journal.hpp>

namespace failover {

using PolicyComponent = Component<Policy, const std::vector<Offer>&, std::uint64_t>;

void register_policies(Registry& registry);

// One file each.
PolicyComponent random_policy();
PolicyComponent one_by_one_policy();
PolicyComponent replay_policy();
PolicyComponent explore_policy();

// task.actions, which two policies read.
Setting task_size_setting();

// Its presence beside a tasks.jsonl says that the journal is a shrunk schedule, to be run whole and as it is.
constexpr std::string_view shrink_record_name = "shrink.json";

// Selects whoever holds the roles that these nodes held, or with `by_name` the nodes themselves.
Target target_of(const Placement& placement, bool by_name);

// A recorded task, aimed at whoever now stands where the recorded nodes stood, or at those nodes themselves.
Task retargeted(const RecordedTask& record, const Topology& topology, bool by_name);

// Settles what an offer leaves to chance: each action's delay, and the seed that picks its nodes.
Task draw(Task offered, Random& random);

}  // namespace failover
