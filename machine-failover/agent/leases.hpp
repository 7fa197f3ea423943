// A fault's life: recorded, applied, healed. Safe across threads and processes. `by` goes to the audit log.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// The agent's configuration does not allow it. Nothing was changed.
class Forbidden : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Why the type cannot be applied here, to `service` if that is not null. Empty if it can.
std::string obstacle_to(const Host& host, const FaultType& type, const HostService* service);

// Applies the fault that `request` describes by id, type and params, and returns nothing if that id is taken.
// Refuses with InputError, Forbidden or Conflict; after any other exception it has tried to undo its work.
std::optional<Proof> apply_fault(const Host& host, LedgerEntry request, Duration lease, std::string_view by);

// Extends the fault's lease. Returns empty, or else "has ended" and perhaps why. A fault that is found to
// have stopped working is healed.
std::string renew_lease(const Host& host, const LedgerEntry& entry, Duration lease, std::string_view by);

// A fault that is not proven gone stays in the ledger, and falls due again shortly.
Proof heal_fault(const Host& host, const std::string& id, std::string_view by);
// The same, if its lease has run out and nobody else is working on it.
void heal_if_due(const Host& host, const std::string& id, std::string_view by);
// Returns the entries that were in force, each with `healed` filled in.
std::vector<LedgerEntry> heal_all_faults(const Host& host, std::string_view by);

}  // namespace failover
