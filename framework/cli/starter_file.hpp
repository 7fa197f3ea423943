// The file that `failover init` writes.
#pragma once

#include <failover/core/registry.hpp>
#include <failover/discovery/discovery.hpp>

namespace failover {

// The system's example in one piece, with every other key and action in comments.
std::string starter_file(const Registry& registry, const System& system);

// What must be installed for it to run, in words.
std::string starter_needs(const System& system);

// The file that says how to recognise the system's services on a host. It may not exist.
fs::path signature_file(const System& system);
// A file for the hosts that were found, with the properties of `keys`.
std::string hosts_file(const Registry& registry, const System& system, const Config& keys,
                       const Discovery& found);

}  // namespace failover
