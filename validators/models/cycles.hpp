// Finds short cycles of each kind among the dependencies, in time about proportional to their number.
// Thread-safe.
#pragma once

#include <failover/models/graph.hpp>
#include <failover/models/isolation.hpp>

namespace failover::models {

// Each edge leads to the next, and the last to the first. It has no junction, and no transaction twice.
using Cycle = std::vector<Edge>;

// If the graph has a cycle that some level forbids, the result has one too. Beyond that, the search for each
// kind is bounded, so a history with cycles of several kinds may not show them all. Real time is considered
// only if there is no cycle without it.
std::map<ListAnomaly, Cycle> find_cycles(const Graph& graph, const CallStore& transactions);

}  // namespace failover::models
