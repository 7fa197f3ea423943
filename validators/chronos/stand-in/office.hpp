// The stand-in's dealings with ZooKeeper: becoming the master, staying it, and giving out timestamps. One
// thread calls await_election() and then hold(); any may call reserve() once the first has returned.
#pragma once

#include <mutex>

#include <failover/zookeeper/session.hpp>

namespace failover {

struct OfficeOptions {
    std::string quorum;
    std::string base;       // "/chronos/NAME"
    std::string host_port;  // "10.0.0.1_7911"
    Duration session_timeout{};
    std::int64_t advance = 0;  // how far ahead the stored ceiling is put
    // The flaw: it goes on serving without word from ZooKeeper, until it hears that its session has expired.
    bool no_lease = false;
};

class Office {
public:
    explicit Office(OfficeOptions options);

    // Both throw when ZooKeeper is lost. Nothing else ends hold().
    void await_election();
    [[noreturn]] void hold();

    // The first of `range` timestamps. Throws if another server may have become the master.
    std::int64_t reserve(std::int32_t range);

private:
    Instant deadline() const;
    bool try_to_lead();
    void renew();

    OfficeOptions options_;
    ZooSession zoo_;

    std::mutex mutex_;  // guards the following
    std::int64_t latest_ = 0;
    std::int64_t ceiling_ = 0;  // as ZooKeeper has it
    Instant lease_end_;
};

}  // namespace failover
