// The `monotonic` model, judged call by call. Memory grows only with the calls that complete while an older
// one is still open. An instance belongs to one thread at a time.
#pragma once

#include <map>
#include <memory>

#include <failover/history/violation.hpp>

namespace failover::history {

class Sequence {
public:
    // Each call is given to both, in the order of the history's lines. A successful call's value is a number.
    void began(Position invoked);
    std::optional<Violation> ended(const Call& call);

private:
    using Shared = std::shared_ptr<const Call>;
    // Holds every 64-bit integer exactly.
    using Number = long double;

    static Number number_of(const Call& call);

    std::map<Position, Shared> floors_;  // for each open call, the greatest result before it began, if any
    std::map<Number, Shared> results_;   // the greatest, and those above the oldest open call's floor
};

}  // namespace failover::history
