// Finds a process that goes on serving a service's port after a kill, stop or pause has missed it.
// Thread-safe.
#pragma once

#include <mutex>

#include <machine-failover/host/port.hpp>

namespace failover {

class Host;
class HostService;

class PortCheck {
public:
    // How the port was served before the fault.
    struct Before {
        std::set<std::uint64_t> sockets;  // the inodes of those that take the service's traffic
        Processes supervisors;            // ancestors that may have handed those sockets to the service
        Instant taken = Clock::now();
    };

    // Both must outlive this object.
    PortCheck(const Host& host, const HostService& service) : host_(host), service_(service) {}

    // `processes` are the service's, the main one first.
    Before look(const Processes& processes) const;
    // A sentence that names a process which still serves one of those sockets, or empty if none does.
    std::string missed_server(const Before& before, const Processes& hit) const;

private:
    bool belongs_to_neighbour(const ListeningSocket& socket, const ProcessId& main) const;

    const Host& host_;
    const HostService& service_;
    mutable std::mutex mutex_;
    // Where the service was last seen to listen. It tells its address from another's while it is starting.
    mutable std::set<std::string> endpoints_;
};

}  // namespace failover
