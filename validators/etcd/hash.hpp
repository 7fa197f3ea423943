// etcd's HashKV call. Before 3.6 the JSON gateway does not always reach it, so this speaks gRPC. Thread-safe.
#pragma once

#include <failover/core/client.hpp>
#include <failover/core/topology.hpp>

namespace failover {

// The hash of a member's keys and their history up to `revision`. There is none if the member refuses: the
// user is not root, or the revision is compacted or still to come. `token` is empty without a login.
Fingerprints ask_etcd_hash(const Endpoint& member, const ClientOptions& options, const std::string& token,
                           std::uint64_t revision, Instant deadline);

}  // namespace failover
