// The `mutex` model: the calls are linearizable as a lock that starts free. It needs no search, and takes
// O(n log n). An instance belongs to one thread at a time.
#pragma once

#include <failover/models/call_store.hpp>

namespace failover::models {

// A call is an `acquire` or a `release`. Any process may release the lock, since one that crashes comes back
// under another number.
class Mutex : public Judge {
public:
    void add(const Call& call) override;
    Result conclude(const Faults& faults) const override;

private:
    Index first_impossible() const;
    std::vector<Index> witness_of(Index impossible) const;

    CallStore calls_;  // those that did not fail
    std::vector<bool> acquires_;
};

}  // namespace failover::models
