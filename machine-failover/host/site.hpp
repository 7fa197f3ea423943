// A fault's site: the namespaces in which it was applied, and its service as the agent's file declared it.
// The ledger keeps it, so that healing depends neither on today's file nor on where the healer runs. An entry
// from an agent that recorded no site has an empty one. Thread-safe.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

// The calling process's site. `service` may be null.
Json describe_site(const Host& host, const HostService* service);

// The inode of one of the site's namespaces, or 0 if it is unknown or belongs to an earlier boot.
std::uint64_t site_namespace(const LedgerEntry& entry, std::string_view kind);

// Why the calling process does not see the processes and files that the fault concerns, or empty if it does.
// A network fault needs neither.
std::string site_obstacle(const LedgerEntry& entry);

// For an agent that succeeds one that ran in other namespaces, as after its container's restart: makes the
// calling process the site of the faults in force, unless their processes may still exist out of its sight.
void adopt_sites(const Host& host);

// The entry's service, which the agent's file no longer has under that name. Null if too little is known.
std::shared_ptr<const HostService> recorded_service(const Host& host, const LedgerEntry& entry);

}  // namespace failover
