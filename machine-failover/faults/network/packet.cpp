#include <cstring>

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include <machine-failover/faults/network/packet.hpp>

namespace failover::network {
namespace {

constexpr std::uint8_t probe_hop_limit = 64;

struct Transport {
    std::uint8_t protocol;
    std::size_t offset;
};

// The kernel has checked the IP header of every packet that reaches a hook.
Transport transport_of(const Packet& packet) {
    return family_of(packet) == AF_INET
               ? Transport{packet.at(offsetof(iphdr, protocol)), (packet[0] & 0x0fU) * std::size_t{4}}
               : Transport{packet.at(offsetof(ip6_hdr, ip6_nxt)), sizeof(ip6_hdr)};
}

std::size_t payload_offset(const Packet& packet, Transport transport) {
    switch (transport.protocol) {
        case IPPROTO_TCP: {
            const std::size_t length_at = transport.offset + 12;
            const std::size_t length = length_at < packet.size() ? (packet[length_at] >> 4) * 4 : 0;
            return transport.offset + std::max(length, sizeof(tcphdr));
        }
        case IPPROTO_UDP:
            return transport.offset + sizeof(udphdr);
        case probe_protocol:
            return transport.offset + sizeof(ProbeHeader);
        default:
            return packet.size();
    }
}

// RFC 1624: the checksum after one 16-bit word of what it covers has changed.
void update_checksum(Packet& packet, Transport transport, unsigned old_word, unsigned new_word) {
    const bool udp = transport.protocol == IPPROTO_UDP;
    std::uint8_t* const field = &packet[transport.offset + (udp ? 6 : 16)];
    const unsigned old_checksum = field[0] << 8 | field[1];
    if (udp && old_checksum == 0) {
        return;  // the sender left it out
    }
    unsigned sum = (old_checksum ^ 0xffff) + (old_word ^ 0xffff) + new_word;
    while (sum > 0xffff) {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    const unsigned checksum = udp && sum == 0xffff ? 0xffff : sum ^ 0xffff;
    field[0] = checksum >> 8;
    field[1] = checksum & 0xff;
}

template <typename Header>
void append_header(Packet& packet, const Header& header) {
    const std::size_t offset = packet.size();
    packet.resize(offset + sizeof header);
    std::memcpy(&packet[offset], &header, sizeof header);
}

}  // namespace

Packet make_probe(const Address& peer, const ProbeHeader& header, std::size_t filler_size) {
    Packet packet;
    const auto address = peer.bytes();
    if (peer.family() == AF_INET) {
        // The kernel fills in the length and the checksum.
        iphdr ip{.ihl = 5, .version = 4, .ttl = probe_hop_limit, .protocol = probe_protocol};
        std::memcpy(&ip.saddr, address.data(), sizeof ip.saddr);
        ip.daddr = ip.saddr;
        append_header(packet, ip);
    } else {
        ip6_hdr ip{};
        ip.ip6_vfc = 6 << 4;
        ip.ip6_plen = htons(sizeof header + filler_size);
        ip.ip6_nxt = probe_protocol;
        ip.ip6_hlim = probe_hop_limit;
        std::memcpy(&ip.ip6_src, address.data(), sizeof ip.ip6_src);
        ip.ip6_dst = ip.ip6_src;
        append_header(packet, ip);
    }
    append_header(packet, header);
    packet.resize(packet.size() + filler_size, probe_filler);
    return packet;
}

bool is_probe(const Packet& packet) {
    return transport_of(packet).protocol == probe_protocol;
}

void untag_probe(Packet& packet) {
    const Transport transport = transport_of(packet);
    if (transport.protocol == probe_protocol && transport.offset + sizeof(ProbeHeader) <= packet.size()) {
        std::memset(&packet[transport.offset + offsetof(ProbeHeader, tag)], 0, sizeof(ProbeHeader::tag));
    }
}

int family_of(const Packet& packet) {
    return packet.at(0) >> 4 == 4 ? AF_INET : AF_INET6;
}

bool flip_payload_bit(Packet& packet, bool repair_checksum, Random& random) {
    const Transport transport = transport_of(packet);
    const std::size_t payload = payload_offset(packet, transport);
    if (payload >= packet.size()) {
        return false;
    }
    const std::size_t offset = payload + random.below(packet.size() - payload);
    const unsigned before = packet[offset];
    const unsigned after = before ^ 1U << random.below(8);
    packet[offset] = after;
    if (repair_checksum && transport.protocol != probe_protocol) {
        const int shift = offset % 2 == 0 ? 8 : 0;  // IP headers have an even length
        update_checksum(packet, transport, before << shift, after << shift);
    }
    return true;
}

}  // namespace failover::network
