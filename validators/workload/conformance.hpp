// Tries the rules that core/client.hpp sets for every Client, on a healthy system.
#pragma once

#include <failover/core/registry.hpp>

namespace failover::workload {

struct Conformance {
    Strings kept;    // the rules, in words
    Strings broken;  // "RULE: what happened instead"
};

// Tries the operations that `system` declares, on keys that begin with `prefix`, and then discards those
// keys. Exceptions from the client pass through.
Conformance try_client_rules(Client& client, const System& system, const std::string& prefix);

}  // namespace failover::workload
