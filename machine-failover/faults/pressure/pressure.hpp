// What the disk and resource faults have in common. Thread-safe.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// Proven if `seen`; otherwise `reason` joins the evidence.
Proof proof_if(bool seen, Json evidence, std::string_view reason);

// Whether `entry` is a fault on the same service as `injection`.
bool is_on_same_service(const LedgerEntry& entry, const Injection& injection);
// Faults of this type on the same service that have not begun to heal, `injection` itself aside.
std::vector<LedgerEntry> others_like(const Injection& injection, std::string_view type);

// For apply() of a fault that finds no process to act on. Proven if other faults account for that.
Proof proof_of_absence(const Presence& presence);

// The first process that the fault started with start_helper().
ProcessId helper_of(const Injection& injection);
// For undo(): proven if the fault's helpers have ended. The record's "totals" are the evidence.
Proof helpers_ended(const Injection& injection);
// For a helper that is about to end.
void save_totals(Injection& injection, Json totals);

// For plan() of a fault that can make a service exit: the record that restart_if_crashed() needs.
Json note_whether_running(const Injection& injection);
// For undo(), once the cause is gone. A service that will not start is the cluster's failure and not the
// heal's, so it shows only in the evidence.
Proof restart_if_crashed(const Injection& injection, Proof healed);

// The memory that can be taken while a tenth of the host's stays available, in bytes.
std::int64_t spare_memory();

}  // namespace failover
