// What the other faults in force may have done to a service. A fault asks here before it calls a missing
// process, or a start that fails, an error. Thread-safe.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

// The faults in force, `fault` aside, that may have ended the service: those that take it down or restart it,
// and those that a sound service may exit of. One of the latter counts for a moment after its heal too.
Strings faults_that_may_end(const Host& host, const HostService& service, const std::string& fault);

// The faults in force, `fault` aside, under which a sound service may be unable to start.
std::vector<LedgerEntry> faults_that_hinder_start(const Host& host, const HostService& service,
                                                  const std::string& fault);

}  // namespace failover
