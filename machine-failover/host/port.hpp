// The sockets that listen on a service's port, and the processes that hold them. Thread-safe.
#pragma once

#include <optional>
#include <set>

#include <failover/base/proc.hpp>

namespace failover {

// A TCP socket that listens, or a UDP socket that is bound and has no peer.
struct ListeningSocket {
    std::uint64_t inode = 0;
    std::string endpoint;  // protocol and address. Sockets that share a port's traffic have the same one
    bool on_every_address = false;
};

using ListeningSockets = std::vector<ListeningSocket>;

// Those on `port` in the network namespace of process `pid`. Nothing if the kernel does not say.
std::optional<ListeningSockets> sockets_on_port(pid_t pid, int port);

// Whether `port` is open in the network namespace of process `pid`. Nothing if that is unknown, or if only
// the agent's own namespace has it open, as for a container that publishes its port under another number.
std::optional<bool> is_port_open(pid_t pid, int port);

// The inodes of the sockets that a process holds. Empty if the agent may not inspect it.
std::set<std::uint64_t> sockets_of(const ProcessId& process);

}  // namespace failover
