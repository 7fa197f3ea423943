// Compares the copies that a system's members hold. docs/replicas.md states the rules. An instance belongs to
// one thread at a time, and asks the members side by side in threads that end before each call returns.
#pragma once

#include <memory>

#include <failover/core/registry.hpp>

namespace failover::workload {

class ReplicaComparison {
public:
    // Call it while the cluster is healthy and before any fault: unless the system says which members serve
    // reads, this finds out how many do. `context` must outlive the instance.
    ReplicaComparison(const Context& context, const System& system);
    ReplicaComparison(const ReplicaComparison&) = delete;
    ReplicaComparison& operator=(const ReplicaComparison&) = delete;
    ~ReplicaComparison();

    // Reads `keys` and the fingerprints from every member, and adds the outcome to the final read's
    // `judgement`. Nobody may write these keys any more, though an earlier write may still land. If the
    // cluster has not `converged`, members that cannot be read are passed over, and only a difference is
    // reported.
    void add_to(Judgement& judgement, Strings keys, bool converged, const std::stop_token& stop);

private:
    struct State;

    std::unique_ptr<State> state_;  // null if there is nothing to compare
};

}  // namespace failover::workload
