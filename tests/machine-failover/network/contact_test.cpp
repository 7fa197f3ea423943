// Which packets count as the system's own work meeting a fault.
#include <sys/socket.h>

#include "fixture.hpp"

namespace failover::wire {
namespace {

TEST_P(EitherIp, ProbesControlTrafficAndChatterAreNoContact) {
    for (const FaultType& type : fault_types()) {
        if (type.family != "network" || type.fault_class != FaultClass::held) {
            continue;
        }
        EXPECT_THAT(type.contact.unit, HasSubstr("packets")) << type.name;
        EXPECT_THAT(type.contact.advice, HasSubstr("check")) << type.name;
        apply(type.name, type.name, {{"service", "db"}});
        ASSERT_TRUE(bed[1].shell("ip neighbour flush all").ok());
        node.agent().status();
        send_datagrams(peer, self, {.count = 3, .patience = 20ms, .port = 5353});
        EXPECT_EQ(heal(type.name).at("contact"), 0) << type.name;
    }
}

TEST_F(Network, AnIcmpErrorIsAffectedButIsNoContact) {
    apply("a", "Partition", {{"peers", peer.address}, {"direction", "out"}});
    const Descriptor socket = bound_socket(peer, SOCK_DGRAM);
    ASSERT_EQ(connect_socket(socket, self, 7999), 0);
    ASSERT_EQ(send(socket.get(), "x", 1, 0), 1);
    EXPECT_EQ(read_error(socket, 200ms), ETIMEDOUT);
    const Json evidence = heal("a");
    EXPECT_GE(evidence.at("packets_affected"), 1);
    EXPECT_EQ(evidence.at("contact"), 0);
}

TEST_P(EitherIp, FiltersThatMatchNothingMakeNoContact) {
    apply("delay", "NetworkDelay", {{"delay", "2s"}, {"ports", "2830"}});
    apply("loss", "NetworkLoss", {{"percent", "100"}, {"peers", "10.77.0.99"}});
    apply("block", "BlockPort", {{"port", "2397"}});
    apply("cut", "Partition", {{"peers", at(bed[1], ip == Ip::v4 ? Ip::v6 : Ip::v4).address}});
    apply("dns", "DnsFailure");
    EXPECT_TRUE(reaches(peer, self) && reaches(self, peer));
    for (const std::string id : {"delay", "loss", "block", "cut", "dns"}) {
        EXPECT_EQ(heal(id).at("contact"), 0) << id;
    }
}

TEST_P(EitherIp, PacketsThatChanceSparesAreContactToo) {
    apply("loss", "NetworkLoss", {{"percent", "0.5"}});
    apply("named", "NetworkDelay", {{"delay", "1ms"}, {"ports", "5353"}});
    send_datagrams(peer, self, {.count = 7, .patience = 200ms});
    send_datagrams(peer, self, {.count = 50, .patience = 200ms, .port = 5353});
    EXPECT_EQ(heal("loss").at("contact"), 7);
    EXPECT_THAT(heal("named").at("contact").get<int>(), AllOf(Ge(40), Le(50)));
}

TEST_F(Network, LookupsAndResetConnectionsAreContact) {
    apply("dns", "DnsFailure");
    EXPECT_EQ(Listener(peer, 53).connect_error(self), ECONNREFUSED);
    EXPECT_GE(heal("dns").at("contact"), 1);
    const auto connection = Listener(self, 7000).connect_from(peer);
    EXPECT_EQ(apply("reset", "ResetConnections").at("contact"), 1);
}

}  // namespace
}  // namespace failover::wire
