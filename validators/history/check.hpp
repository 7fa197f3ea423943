// Judges a whole history by its model. Thread-safe.
#pragma once

#include <failover/base/time.hpp>
#include <failover/history/history.hpp>
#include <failover/history/violation.hpp>

namespace failover::history {

struct CheckOptions {
    // These bound the general search. The other tests need no limit.
    Duration time_limit = 60s;
    std::size_t memory_limit = std::size_t{1} << 30;
    bool explain = true;  // false leaves a register's violation without a kind or a witness
};

// With neither, the model holds.
struct CheckResult {
    std::optional<Violation> violation;
    std::string undecided;  // the limit that was reached; empty if there is a violation
};

CheckResult check(const History& history, const CheckOptions& options = {});

}  // namespace failover::history
