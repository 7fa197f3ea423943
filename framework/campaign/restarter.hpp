// Starts a service again that exits because of a fault, such as a disk error, which a sound service need not
// outlive. The agent does so when it heals the fault, but misses a service that is still exiting then.
// Thread-safe.
#pragma once

#include <mutex>
#include <thread>

#include <failover/campaign/safety.hpp>

namespace failover {

class Restarter {
public:
    // `context` must outlive this object.
    explicit Restarter(const Context& context);

    // A fault on `reach` has healed. Each service there is started once if it exits from now on, until a
    // while after the next call of converged().
    void watch(const Reach& reach, const std::string& fault);
    void converged();

    // Whether the service would be started if it exited now. An empty `service` stands for any.
    bool watches(const std::string& service, const std::string& node) const;

private:
    struct Watch {
        std::string service;
        std::string node;
        std::string fault;  // its description
        Instant until = Instant::max();

        bool operator==(const Watch& other) const { return service == other.service && node == other.node; }
    };

    void restart_if_stopped(const Watch& watch);
    void keep_watching(const std::stop_token& done);

    const Context& context_;
    mutable std::mutex mutex_;  // guards watches_
    std::vector<Watch> watches_;
    std::jthread thread_;
};

}  // namespace failover
