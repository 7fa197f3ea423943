// Starts a service again that exits because of a fault, such as a disk error, which a sound service need not
// outlive. The agent does so when it heals the fault, but misses a service that is still exiting then.
// Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <thread>

#include <failover/core/context.hpp>

namespace failover {

class Restarter {
public:
    // `context` must outlive this object.
    explicit Restarter(const Context& context);

    // A fault on these nodes has healed. Each service there is started once if it exits from now on, until a
    // while after the next call of converged(). All of a node's services count, since they share its disk
    // and its memory.
    void watch(const Strings& nodes, const std::string& fault);
    void converged();

    // The action with this id ends and starts services on these nodes itself, so none is started here until
    // the action names other nodes, or none.
    void leave_alone(const std::string& action, Strings nodes);

    // Whether some service on the node would be started if it exited now.
    bool watches(const std::string& node) const;

private:
    struct Watch {
        std::string service;
        std::string node;
        std::string fault;  // its description
        Instant until = Instant::max();

        bool operator==(const Watch& other) const { return service == other.service && node == other.node; }
    };

    bool is_left_alone(const std::string& node) const;
    void restart_if_stopped(const Watch& watch);
    void keep_watching(const std::stop_token& done);

    const Context& context_;
    mutable std::mutex mutex_;  // guards the next two
    std::vector<Watch> watches_;
    std::map<std::string, Strings> left_alone_;  // by action
    std::jthread thread_;
};

}  // namespace failover
