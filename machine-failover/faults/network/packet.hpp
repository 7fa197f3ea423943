// Whole IP packets as bytes: the probe's format, and damage to a payload. Pure functions.
#pragma once

#include <failover/base/random.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover::network {

using Packet = std::vector<std::uint8_t>;

// Probes use a protocol number set aside for experiments (RFC 3692), so no service ever receives one.
constexpr std::uint8_t probe_protocol = 253;
constexpr std::uint8_t probe_filler = 0x55;

// Follows the IP header, in network order. The ports lie where TCP's and UDP's do, so the same rules match.
struct ProbeHeader {
    std::uint16_t source_port;
    std::uint16_t destination_port;
    std::uint32_t tag;  // the one chain that treats this probe as traffic; every other lets it by
    std::uint32_t run;
    std::uint32_t sequence;
};

// A probe from `peer` to `peer`, so that it matches inbound and outbound rules alike.
Packet make_probe(const Address& peer, const ProbeHeader& header, std::size_t filler_size);
bool is_probe(const Packet& packet);
// Takes the tag off a probe, so that a copy is not treated again. Leaves any other packet alone.
void untag_probe(Packet& packet);

// AF_INET or AF_INET6.
int family_of(const Packet& packet);

// Flips one bit in the payload of a TCP, UDP or probe packet. Returns false if it has no such payload.
bool flip_payload_bit(Packet& packet, bool repair_checksum, Random& random);

}  // namespace failover::network
