// Hands packets to this node through its loopback interface, whatever addresses they carry, so they never
// reach a wire. An object belongs to one thread.
#pragma once

#include <failover/base/files.hpp>
#include <machine-failover/faults/network/packet.hpp>

namespace failover::network {

// Needs CAP_NET_RAW. Throws std::system_error.
Descriptor open_raw_socket(int family, int protocol);

class Loopback {
public:
    // Returns false if a rule dropped the packet on its way out, or the interface is down.
    bool deliver(const Packet& packet);

private:
    Descriptor ipv4_;  // each opened on first use, since a kernel may lack IPv6
    Descriptor ipv6_;
};

}  // namespace failover::network
