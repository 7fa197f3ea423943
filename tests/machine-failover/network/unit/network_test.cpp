#include <bit>

#include <netinet/in.h>

#include <machine-failover/faults/network/packet.hpp>
#include <machine-failover/faults/network/table.hpp>
#include <machine-failover/protocol/network.hpp>
#include <tests/support/testing.hpp>

namespace failover::network {
namespace {

std::string parsed(std::string_view text) {
    const auto address = Address::parse(text);
    return address ? address->text() : "refused";
}

std::string error_in(const std::string& type, const FaultParameters& params) {
    return input_error_of([&] { check_network_parameters(check_parameters(fault_type(type), params)); });
}

// An IPv4 packet whose transport header is `header_size` long and whose other bytes are random.
Packet random_packet(std::uint8_t protocol, std::size_t header_size, std::size_t payload_size,
                     Random& random) {
    Packet packet(20 + header_size + payload_size);
    std::ranges::generate(packet, [&] { return random.below(256); });
    packet[0] = 0x45;
    packet[9] = protocol;
    if (protocol == IPPROTO_TCP) {
        packet[32] = header_size / 4 << 4;
    }
    return packet;
}

// A receiver accepts a changed packet if this stays the same.
unsigned ones_complement_sum(const Packet& packet) {
    unsigned sum = 0;
    for (std::size_t index = 0; index < packet.size(); ++index) {
        sum += packet[index] << (index % 2 == 0 ? 8 : 0);
    }
    return sum % 0xffff;
}

int payload_bits_changed(const Packet& before, const Packet& after, std::size_t payload_size) {
    int changed = 0;
    for (std::size_t index = before.size() - payload_size; index < before.size(); ++index) {
        changed += std::popcount(static_cast<unsigned>(before[index] ^ after[index]));
    }
    return changed;
}

TEST(Address, IsPrintedInOneFormHoweverItWasWritten) {
    EXPECT_EQ(parsed("10.0.0.2"), "10.0.0.2");
    EXPECT_EQ(parsed("::ffff:10.0.0.2"), "10.0.0.2");
    EXPECT_EQ(parsed("[FD00:0:0::02]"), "fd00::2");
}

TEST(Address, IsNothingButAnAddress) {
    for (const char* text :
         {"", "[", "[]", "n1", "10.0.0", "010.0.0.1", "10.0.0.1:80", "fe80::1%eth0", "::1 drop"}) {
        EXPECT_EQ(parsed(text), "refused") << text;
    }
}

TEST(Table, RefusesANameFromADamagedLedger) {
    EXPECT_EQ(input_error_of([] { Table(Table::with_fresh_name().name()); }), "no error");
    for (const char* name : {"filter", "failover_", "failover_0123456789abcde;"}) {
        EXPECT_THAT(input_error_of([&] { return Table(name); }), HasSubstr("not the name"));
    }
}

TEST(Corruption, FlipsOnePayloadBitAndRepairsTheChecksumOnRequest) {
    Random random(1);
    for (int round = 0; round < 2000; ++round) {
        const bool tcp = round % 2 == 0;
        const bool repair = round % 4 < 2;
        const std::size_t payload_size = 1 + random.below(9);
        const Packet before =
            random_packet(tcp ? IPPROTO_TCP : IPPROTO_UDP, tcp ? 32 : 8, payload_size, random);
        Packet after = before;
        ASSERT_TRUE(flip_payload_bit(after, repair, random));
        ASSERT_EQ(payload_bits_changed(before, after, payload_size), 1);
        ASSERT_EQ(ones_complement_sum(before) == ones_complement_sum(after), repair);
    }
}

TEST(Corruption, LeavesAPacketWithoutPayloadAlone) {
    Random random(1);
    Packet truncated = random_packet(IPPROTO_TCP, 20, 0, random);
    truncated.resize(25);
    for (Packet packet : {random_packet(IPPROTO_TCP, 32, 0, random), random_packet(IPPROTO_UDP, 8, 0, random),
                          random_packet(IPPROTO_ICMP, 8, 50, random), truncated}) {
        EXPECT_FALSE(flip_payload_bit(packet, true, random));
    }
}

TEST(Parameters, RateIsReadAsPeopleWriteIt) {
    const auto rate = [](const std::string& text) {
        return bit_rate(check_parameters(fault_type("NetworkBandwidth"), {{"rate", text}}));
    };
    EXPECT_EQ(rate(""), 10e6);
    EXPECT_EQ(rate("512kbit"), 512e3);
    EXPECT_EQ(rate(" 1.5 Mbit/s "), 1.5e6);
}

TEST(Parameters, AreBounded) {
    EXPECT_THAT(error_in("NetworkBandwidth", {{"rate", "10"}}), HasSubstr("such as 512kbit"));
    EXPECT_THAT(error_in("NetworkBandwidth", {{"rate", "10MB/s"}}), HasSubstr("such as 512kbit"));
    EXPECT_THAT(error_in("NetworkBandwidth", {{"rate", "2gbit"}}), HasSubstr("from 32kbit to 1gbit"));
    EXPECT_THAT(error_in("NetworkLoss", {{"percent", "0"}}), HasSubstr("at least 0.1"));
    EXPECT_THAT(error_in("NetworkReorder", {{"percent", "100"}}), HasSubstr("at most 90"));
    EXPECT_THAT(error_in("NetworkDelay", {{"delay", "11s"}}), HasSubstr("at most 10s"));
    EXPECT_THAT(error_in("NetworkDelay", {{"delay", "5ms"}, {"jitter", "6ms"}}),
                HasSubstr("at most the delay"));
    for (const char* ports : {"0", "65536", "-1", "http", ","}) {
        EXPECT_THAT(error_in("NetworkLoss", {{"ports", ports}}), HasSubstr("ports:")) << ports;
    }
}

}  // namespace
}  // namespace failover::network
