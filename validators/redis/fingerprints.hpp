// What one Redis server says of its whole data set.
#pragma once

#include <failover/redis/connection.hpp>

namespace failover {

// A server's place in the stream that a master sends its replicas.
struct RedisPosition {
    std::string history;  // the replication id
    std::int64_t offset = 0;

    // From the reply to INFO replication.
    static RedisPosition in(const Json& info);
    bool operator==(const RedisPosition&) const = default;
};

// The number of keys and, if the data set is small and the server allows it, a digest of them.
Fingerprints redis_fingerprints(RedisConnection& server, Instant deadline);

}  // namespace failover
