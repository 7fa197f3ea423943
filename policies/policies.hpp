// The built-in policies.
#pragma once

#include <failover/base/random.hpp>
#include <failover/core/registry.hpp>

namespace failover {

using PolicyComponent = Component<Policy, const std::vector<Offer>&, std::uint64_t>;

void register_policies(Registry& registry);

// One file each.
PolicyComponent random_policy();
PolicyComponent one_by_one_policy();
PolicyComponent replay_policy();

// Settles what an offer leaves to chance: each action's delay, and the seed that picks its nodes.
Task draw(Task offered, Random& random);

}  // namespace failover
