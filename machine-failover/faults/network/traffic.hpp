// Which packets a fault concerns. Everything here is parsed, so no request text goes further.
#pragma once

#include <machine-failover/faults/network/kubelet.hpp>
#include <machine-failover/host/injection.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover::network {

enum class Direction { in, out };
enum class PortEnd { either, source, destination };

using Ports = std::vector<std::uint16_t>;

struct Traffic {
    std::vector<Address> peers;  // empty: all
    Ports ports;                 // TCP and UDP; empty: every port and protocol
    PortEnd port_end = PortEnd::either;
    std::vector<Direction> directions{Direction::in, Direction::out};
    bool includes_loopback = false;
    std::vector<Address> protected_peers;
    Ports protected_ports;  // TCP, at either end
    KubeletProbes kubelet;
};

std::string_view to_string(Direction direction);
// From "in", "out" or "both".
std::vector<Direction> directions_named(std::string_view name);

// The host's lifelines, with the parameters `peers` and `ports` if the fault has them. Throws InputError.
Traffic read_traffic(const Injection& injection);

// Throws InputError if `traffic` names a peer or port that the fault would leave alone. It looks at the
// calling thread's network namespace.
void refuse_exempt_targets(const Traffic& traffic);

}  // namespace failover::network
