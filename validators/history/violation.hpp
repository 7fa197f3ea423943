// Operations that cannot all be true, and how to say so. Plain values.
#pragma once

#include <failover/base/text.hpp>
#include <failover/history/call.hpp>

namespace failover::history {

enum class Anomaly {
    lost_write,
    stale_read,
    deleted_value_returned,
    value_never_written,
    duplicate,
    went_backwards,
    not_linearizable,
};

// The stable name: "lost-write".
std::string_view to_string(Anomaly anomaly);

struct Violation {
    Anomaly kind = Anomaly::not_linearizable;
    std::vector<Call> witness;    // a history that fails by itself
    std::optional<Json> element;  // for a set, the element concerned

    // "stale read: a read missed a write that was acknowledged before it began"
    std::string summary() const;
    // The summary, then a sentence for each operation: client, node, time and the faults in force.
    Strings explain(const Faults& faults) const;
    // The witness as the lines of a history, each with its `line` number in the original.
    Json lines() const;
    // Both, as "lines" and "operations".
    Json report(const Faults& faults) const { return {{"lines", explain(faults)}, {"operations", lines()}}; }
};

}  // namespace failover::history
