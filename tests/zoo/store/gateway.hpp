// The part of etcd's JSON gateway that failover's etcd client uses. Belongs to one thread.
#pragma once

#include <list>

#include <poll.h>

#include "replica.hpp"

namespace failover::zoo {

class Gateway {
public:
    Gateway();

    // Waits up to `timeout` for a client, or for `other` to become readable.
    void wait(int other, Duration timeout);
    // Hands the requests that wait() found to `replica`.
    void serve(Replica& replica);
    void answer(std::uint64_t request, const std::optional<std::string>& result);

private:
    struct Connection {
        Descriptor socket;
        std::string received;
        bool readable = false;
        std::uint64_t request = 0;
        bool transaction = false;
    };

    void handle(Connection& connection, Replica& replica);

    Descriptor listener_;
    bool knocked_ = false;
    std::list<Connection> connections_;
    // Random, so that a result meant for an earlier process of this replica fits no request.
    std::uint64_t last_request_ = Random(std::random_device()()).next();
};

}  // namespace failover::zoo
