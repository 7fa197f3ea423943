// What the servers of the service `zookeeper` say of themselves to `srvr` and `hash`. It needs no session and
// writes nothing. Thread-safe.
#pragma once

#include <failover/core/client.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/topology.hpp>

namespace failover {

struct EnsembleState {
    Members members;
    std::string problem;  // empty if every server serves, and exactly one leads
};

EnsembleState survey_ensemble(const std::vector<Endpoint>& servers, const ClientOptions& options);

// The server's number of znodes and, if it allows the command `hash`, its latest digest of them.
Fingerprints zookeeper_fingerprints(const Endpoint& server, const ClientOptions& options);

}  // namespace failover
