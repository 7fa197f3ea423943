// Who the Chronos servers say they are in ZooKeeper. Belongs to one thread.
#pragma once

#include <failover/core/context.hpp>
#include <failover/zookeeper/session.hpp>

namespace failover {

struct ChronosListing {
    std::string master;  // a node; empty, with `error`, if none is known
    std::string error;
    Strings backups;
    bool answered = false;  // by ZooKeeper
};

// Each call asks one ZooKeeper server, and after a failure the next call asks another.
class ChronosDirectory {
public:
    explicit ChronosDirectory(const Context& context);

    // As Chronos's own client reads it: without a sync, and without the backups.
    ChronosListing master(Instant deadline);
    // After a sync, so that a server without a quorum gives no answer.
    ChronosListing everyone(Instant deadline);

private:
    ChronosListing failure(const ZooAnswer& answer);
    // The node that "host_port" stands for, or empty.
    std::string node_at(const std::string& host_port) const;

    std::string base_;
    std::vector<Endpoint> servers_;
    std::vector<ZooServer> zookeepers_;
    std::size_t current_ = 0;
};

}  // namespace failover
