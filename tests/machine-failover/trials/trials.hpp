// Kill trials: a controller process holds a fault, then it, the agent or both get SIGKILL at a random moment,
// and the node is searched from outside for anything left behind.
#pragma once

#include <tests/machine-failover/support/testbed.hpp>

namespace failover {

enum class Victim { controller, agent, both };

struct TrialFault {
    std::string type;
    FaultParameters params;
};

struct TrialResult {
    std::string type;
    Victim victim = Victim::both;
    bool killed_while_applying = false;
    Duration clean_after{};  // from the end of the lease until a search had found nothing
    Strings leftovers;       // what was still there when the time ran out
};

// Starts an agent and a service on a small volume. Returns the faults to try, of those that work here.
std::vector<TrialFault> prepare_for_trials(TestNode& node);
// What shows that a prepared node is not as it was.
Strings leftovers_on(const TestNode& node);

// Goes through the faults and victims in turn, on all nodes side by side. A search gives up `patience` after
// the lease's end, and its node then takes no more trials.
std::vector<TrialResult> run_kill_trials(Testbed& bed, int count, Duration patience, std::uint64_t seed);

}  // namespace failover
