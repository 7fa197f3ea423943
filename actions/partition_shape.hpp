// Who stops hearing whom in a Partition. Pure functions.
#pragma once

#include <map>

#include <failover/base/text.hpp>

namespace failover {

// For each node that gets a rule, the nodes that it is cut from, both ways.
using Cuts = std::map<std::string, Strings>;

// `members` are the nodes that the shape divides, `targets` among them, and `everyone` includes them all.
// Throws InputError if the shape would cut nothing.
Cuts cuts_for(const std::string& shape, const Strings& targets, const Strings& members,
              const Strings& everyone);

// The members that can no longer reach a majority of the members.
Strings cut_off_from_majority(const Cuts& cuts, const Strings& members);

}  // namespace failover
