// From an action's target to nodes. Pure functions.
#pragma once

#include <failover/core/cluster_checker.hpp>
#include <failover/core/target.hpp>
#include <failover/core/topology.hpp>
#include <failover/record/journal.hpp>

namespace failover {

// The nodes among which an action's target is counted.
struct Pool {
    Strings all;        // its service's nodes, or the cluster's
    Strings faultable;  // those that do not say faults="false"

    static Pool of(const Topology& topology, const std::string& service);
    // How many nodes a selector stands for; `same:` counts as none.
    std::size_t count(const Selector& selector) const;
};

// What is known at the moment of injection.
struct PlacementFacts {
    Members members;
    std::map<std::string, Strings> chosen;         // by action id
    std::map<std::string, std::string> stand_ins;  // in a replay: recorded node -> the node that plays it
    Strings avoid;                                 // already out of action, so picked last
};

// A node's roles in `service`; or, if the checker gives that service none, in the first that has any.
Strings roles_of(const Members& members, const std::string& service, const std::string& node);

struct Selection {
    Placement placement;
    std::string missing;  // if not empty, the selector that nothing fits at present
};

Selection select_nodes(const PlannedAction& action, const Pool& pool, const PlacementFacts& facts);

// "n1 (leader)", "n2 (follower) and n3".
std::string describe(const Placement& placement);

}  // namespace failover
