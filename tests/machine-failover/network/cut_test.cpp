#include <sys/socket.h>

#include "fixture.hpp"

namespace failover::wire {
namespace {

INSTANTIATE_TEST_SUITE_P(Network, EitherIp, ::testing::Values(Ip::v4, Ip::v6),
                         [](const auto& each) { return each.param == Ip::v4 ? "v4" : "v6"; });

TEST_P(EitherIp, PartitionCutsItsPeersAndNobodyElse) {
    const Listener listener(self, 7000);
    const Json evidence = apply("a", "Partition", {{"peers", peer.address}});
    EXPECT_THAT(evidence["probes"], SizeIs(2));
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_TRUE(is_cut(self, peer));
    EXPECT_EQ(listener.connect_error(peer, 100ms), ETIMEDOUT);
    EXPECT_EQ(listener.connect_error(bystander), 0);
    EXPECT_EQ(listener.connect_error(outsider), 0);

    EXPECT_GE(heal("a")["packets_affected"], 11);
    EXPECT_EQ(listener.connect_error(peer), 0);
    EXPECT_EQ(tables(), "");
}

TEST_P(EitherIp, PartitionCanBeOneWay) {
    apply("in", "Partition", {{"peers", peer.address}, {"direction", "in"}});
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_TRUE(reaches(self, peer));
    heal("in");

    apply("out", "Partition", {{"peers", peer.address}, {"direction", "out"}});
    EXPECT_TRUE(reaches(peer, self));
    EXPECT_TRUE(is_cut(self, peer));
    heal("out");
    EXPECT_TRUE(reaches(self, peer));
}

TEST_P(EitherIp, RejectingPartitionRefusesAtOnce) {
    const Listener here(self, 7000);
    const Listener there(peer, 7000);
    apply("a", "Partition", {{"peers", peer.address}, {"mode", "reject"}});
    EXPECT_EQ(here.connect_error(peer), ECONNREFUSED);
    EXPECT_EQ(there.connect_error(self), ECONNREFUSED);
    EXPECT_TRUE(is_cut(peer, self));
    heal("a");
    EXPECT_EQ(here.connect_error(peer), 0);
}

TEST_F(Network, RefusalsCrossAPartitionThatRejectsOnBothSides) {
    const Listener here(self, 7000);
    bed[1].start_agent();
    const FaultParameters rejecting{{"mode", "reject"}, {"direction", "in"}};
    apply("a", "Partition", rejecting);
    ASSERT_TRUE(bed[1].apply("a", "Partition", rejecting).proven);
    EXPECT_EQ(here.connect_error(peer), ECONNREFUSED);
}

TEST_F(Network, PartitionTakesBothFamiliesInOneList) {
    apply("a", "Partition", {{"peers", " ::ffff:" + bed[1].address + " ,[" + bed[2].address6 + "],"}});
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_TRUE(is_cut(at(bed[2], Ip::v6), at(node, Ip::v6)));
    EXPECT_TRUE(reaches(at(bed[1], Ip::v6), at(node, Ip::v6)));
    EXPECT_TRUE(reaches(bystander, self));
}

TEST_P(EitherIp, NetworkDownCutsEverybodyButLeavesTheNodeItself) {
    for (const std::string type : {"NetworkDown", "Partition"}) {
        apply(type, type);
        EXPECT_TRUE(is_cut(peer, self));
        EXPECT_TRUE(is_cut(outsider, self));
        EXPECT_TRUE(is_cut(self, bystander));
        EXPECT_TRUE(reaches(self, self));
        heal(type);
        EXPECT_TRUE(reaches(outsider, self));
    }
}

TEST_P(EitherIp, BlockPortBlocksTheServicesPortOnly) {
    const Listener blocked(self, 7000);
    const Listener other(self, 7001);
    const Listener elsewhere(peer, 7000);
    apply("a", "BlockPort", {{"service", "db"}});
    EXPECT_EQ(blocked.connect_error(peer, 100ms), ETIMEDOUT);
    EXPECT_TRUE(is_cut(peer, self, 7000));
    EXPECT_EQ(other.connect_error(peer), 0);
    EXPECT_EQ(elsewhere.connect_error(self), 0);
    heal("a");
    EXPECT_EQ(blocked.connect_error(peer), 0);

    apply("b", "BlockPort", {{"port", "7001"}, {"mode", "reject"}, {"peers", peer.address}});
    EXPECT_EQ(other.connect_error(peer), ECONNREFUSED);
    EXPECT_EQ(other.connect_error(bystander), 0);
}

TEST_P(EitherIp, FlapAlternatesUntilItIsHealed) {
    apply("a", "NetworkFlap", {{"down", "100ms"}, {"up", "100ms"}});
    for (int cycle = 0; cycle < 2; ++cycle) {
        ASSERT_TRUE(wait_for([&] { return is_cut(peer, self); }, 10s));
        ASSERT_TRUE(wait_for([&] { return !is_cut(peer, self); }, 10s));
    }
    EXPECT_GE(heal("a")["cuts"], 2);
    EXPECT_THAT(send_datagrams(peer, self, {.count = 60, .interval = 5ms}), SizeIs(60));
    EXPECT_EQ(tables(), "");
}

TEST_P(EitherIp, DnsFailureRefusesQueriesOrSwallowsAnswers) {
    const End stub{&node, ip == Ip::v4 ? "127.0.0.53" : "::1"};
    const auto answered = [&](const End& server, const End& asker, Duration patience) {
        return !send_datagrams(server, asker, {.patience = patience, .source_port = 53}).empty();
    };
    const Listener over_tcp(peer, 53);

    apply("refuse", "DnsFailure");
    EXPECT_TRUE(is_cut(self, peer, 53));
    EXPECT_TRUE(is_cut(stub, stub, 53));
    EXPECT_EQ(over_tcp.connect_error(self), ECONNREFUSED);
    EXPECT_TRUE(reaches(self, peer));
    heal("refuse");

    apply("ignore", "DnsFailure", {{"mode", "drop"}});
    EXPECT_TRUE(reaches(self, peer, 53));
    EXPECT_FALSE(answered(peer, self, 50ms));
    EXPECT_FALSE(answered(stub, stub, 50ms));
    heal("ignore");
    EXPECT_TRUE(answered(peer, self, 5s));
}

TEST_P(EitherIp, ResetAbortsTheChosenConnectionsOnly) {
    const Listener listener(self, 7000);
    const auto chosen = listener.connect_from(peer);
    const auto other_peer = listener.connect_from(bystander);
    const auto other_port = Listener(self, 7001).connect_from(peer);

    const Json evidence = apply("a", "ResetConnections", {{"peers", peer.address}, {"ports", "7000"}});
    EXPECT_EQ(evidence["reset"], 1);
    EXPECT_EQ(read_error(chosen.server), ECONNABORTED);
    EXPECT_EQ(read_error(chosen.client), ECONNRESET);
    EXPECT_EQ(transfer(other_peer, "kept"), "kept");
    EXPECT_EQ(transfer(other_port, "kept"), "kept");
    EXPECT_EQ(transfer(listener.connect_from(peer), "new"), "new");
}

TEST_F(Network, ResetFindsIpv4ClientsOfADualStackListener) {
    const Descriptor listening = bound_socket({&node, "::"}, SOCK_STREAM, 7000);
    ASSERT_EQ(listen(listening.get(), 1), 0);
    const Descriptor connection = bound_socket(peer, SOCK_STREAM);
    ASSERT_EQ(connect_socket(connection, self, 7000), 0);
    apply("a", "ResetConnections", {{"peers", peer.address}});
    EXPECT_EQ(read_error(connection), ECONNRESET);
}

TEST_F(Network, ResetWithNothingToResetMakesNoContact) {
    const auto local = Listener(self, 7000).connect_from(self);
    EXPECT_EQ(apply("a", "ResetConnections").at("contact"), 0);
    EXPECT_EQ(transfer(local, "kept"), "kept");
}

}  // namespace
}  // namespace failover::wire
