// A way to run `machine-failover relay` on one host.
#pragma once

#include <failover/base/subprocess.hpp>
#include <machine-failover/gateway/relay_request.hpp>

namespace failover {

// Longer than any request takes, a heal that has to start services included.
constexpr Duration longest_relay = 3min;

class Road {
public:
    virtual ~Road() = default;

    // The relay's exit status and both of its outputs. Throws std::runtime_error, naming the cause, if the
    // host cannot be reached. Thread-safe.
    virtual CommandResult deliver(const RelayRequest& relayed, const std::stop_token& stop) = 0;
    // Removes every agent that was copied to the host, and returns whether there was one. Throws likewise.
    virtual bool remove_copies(const std::stop_token& /*stop*/) { return false; }
};

}  // namespace failover
