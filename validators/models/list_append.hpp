// The `list-append` model. A read of a list shows the order of all appends before it, so the dependencies
// between transactions follow from the history, and an anomaly is a cycle among them (Adya; Kingsbury and
// Alvaro). An instance belongs to one thread at a time.
#pragma once

#include <failover/models/isolation.hpp>
#include <failover/models/list_history.hpp>

namespace failover::models {

// A call is a `txn` whose value is a list of ["append", LIST, ELEMENT] and ["r", LIST, ELEMENTS].
class ListAppend : public Judge {
public:
    explicit ListAppend(Isolation level) : level_(level) {}

    void add(const Call& call) override;
    Result conclude(const Faults& faults) const override;

    // For a reader that fills the history itself, without making a Json of each value.
    ListHistory& history() { return history_; }

private:
    Isolation level_;
    ListHistory history_;
};

}  // namespace failover::models
