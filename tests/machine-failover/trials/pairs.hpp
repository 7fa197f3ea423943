// Pair trials: two faults overlap on one node and are healed, and the node is then searched from outside for
// anything left behind.
#pragma once

#include <tests/machine-failover/trials/trials.hpp>

namespace failover {

struct PairResult {
    std::string pair;         // "PauseProcess then DiskFull, healed in that order"
    bool overlapped = false;  // the agent accepted both
    Strings leftovers;
};

// Tries every ordered pair of `types`, or of all types if that is empty, on all nodes side by side. Two
// faults that last are healed in either order. With a `stride` of N, only every Nth trial runs. A node with a
// leftover that starting its service does not clear takes no more trials, and a trial that never ran counts
// as a leftover.
std::vector<PairResult> run_pair_trials(Testbed& bed, const Strings& types, std::size_t stride = 1);

}  // namespace failover
