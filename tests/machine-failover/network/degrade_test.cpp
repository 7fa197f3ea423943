#include <future>
#include <set>

#include <failover/base/random.hpp>

#include "fixture.hpp"

namespace failover::wire {
namespace {

// Slow enough that a helper which a busy machine holds up loses nothing.
constexpr Flow thousand{.count = 1000, .interval = 300us, .patience = 300ms, .linger = 100ms};

bool arrived_unharmed(const Datagrams& datagrams) {
    return std::ssize(datagrams) == thousand.count && std::ranges::all_of(datagrams, &Datagram::intact) &&
           std::ranges::is_sorted(datagrams, {}, &Datagram::sequence);
}

TEST_P(EitherIp, DelayHoldsInboundPacketsOfItsPeers) {
    const Json evidence = apply("a", "NetworkDelay", {{"delay", "200ms"}, {"peers", peer.address}});
    EXPECT_GE(evidence["probes"][0]["min_ms"], 200);
    EXPECT_THAT(transit_ms(peer, self), AllOf(Ge(200), Le(399)));
    EXPECT_LT(transit_ms(self, peer), 40);
    EXPECT_LT(transit_ms(bystander, self), 40);
    EXPECT_EQ(heal("a")["packets_affected"], 20);
    EXPECT_LT(transit_ms(peer, self), 40);
    EXPECT_EQ(tables(), "");
}

TEST_F(Network, DelayCanTakeBothDirectionsOfOnePort) {
    apply("a", "NetworkDelay", {{"delay", "80ms"}, {"direction", "both"}, {"ports", "7100,7300"}});
    EXPECT_GE(transit_ms(peer, self), 80);
    EXPECT_GE(transit_ms(self, peer), 80);
    EXPECT_LT(transit_ms(peer, self, 7101), 40);
}

TEST_F(Network, JitterSpreadsTheDelay) {
    apply("a", "NetworkDelay", {{"delay", "200ms"}, {"jitter", "150ms"}});
    const auto transits = transits_ms(send_datagrams(peer, self, {.count = 200, .interval = 1ms}));
    ASSERT_THAT(transits, SizeIs(200));
    EXPECT_THAT(percentile(transits, 0), AllOf(Ge(50), Le(190)));
    EXPECT_GE(percentile(transits, 1), 300);
}

TEST_F(Network, LongDelayIsProvenEarlyAndHealingReleasesWhatItHolds) {
    const Instant start = Clock::now();
    EXPECT_EQ(apply("a", "NetworkDelay", {{"delay", "10s"}})["probes"][0]["held_at_least_ms"], 500);
    auto held = std::async([&] { return send_datagrams(peer, self, {.count = 10, .patience = 20s}); });
    ASSERT_TRUE(
        wait_for([&] { return node.shell("nft list counters | grep -q 'packets [1-9][0-9]'").ok(); }, 5s));
    heal("a");
    EXPECT_THAT(held.get(), SizeIs(10));
    EXPECT_LT(since(start), 10s);
}

TEST_P(EitherIp, LossDropsItsShare) {
    apply("a", "NetworkLoss", {{"percent", "30"}});
    EXPECT_THAT(send_datagrams(peer, self, thousand), SizeIs(AllOf(Ge(610), Le(790))));
    heal("a");
    EXPECT_TRUE(arrived_unharmed(send_datagrams(peer, self, thousand)));
}

TEST_P(EitherIp, DuplicateDeliversItsShareTwice) {
    apply("a", "NetworkDuplicate", {{"percent", "30"}});
    Flow flow = thousand;
    flow.linger = 500ms;
    const Datagrams received = send_datagrams(peer, self, flow);
    std::set<int> distinct;
    for (const Datagram& datagram : received) {
        distinct.insert(datagram.sequence);
    }
    EXPECT_THAT(distinct, SizeIs(1000));
    EXPECT_THAT(received, SizeIs(AllOf(Ge(1210), Le(1390))));
    const std::string text(300'000, 'x');
    EXPECT_TRUE(transfer(Listener(self, 7000).connect_from(peer), text) == text);
    heal("a");
    EXPECT_TRUE(arrived_unharmed(send_datagrams(peer, self, thousand)));
}

TEST_P(EitherIp, ReorderLetsLaterPacketsOvertake) {
    apply("a", "NetworkReorder", {{"percent", "30"}, {"delay", "300ms"}});
    const Datagrams received = send_datagrams(peer, self, {.count = 1000, .interval = 300us});
    ASSERT_THAT(received, SizeIs(1000));
    int latest = 0;
    int overtaken = 0;
    for (const Datagram& datagram : received) {
        overtaken += datagram.sequence < latest ? 1 : 0;
        latest = std::max(latest, datagram.sequence);
    }
    EXPECT_THAT(overtaken, AllOf(Ge(210), Le(390)));
    heal("a");
    EXPECT_TRUE(arrived_unharmed(send_datagrams(peer, self, thousand)));
}

TEST_P(EitherIp, CorruptionWithABrokenChecksumIsCaughtByTheKernel) {
    apply("a", "NetworkCorrupt", {{"percent", "30"}});
    const Datagrams received = send_datagrams(peer, self, thousand);
    EXPECT_THAT(received, SizeIs(AllOf(Ge(610), Le(790))));
    EXPECT_TRUE(std::ranges::all_of(received, &Datagram::intact));
    heal("a");
    EXPECT_TRUE(node.shell("nstat -asz UdpInCsumErrors Udp6InCsumErrors | grep -q 'Errors  *[1-9]'").ok());
    EXPECT_TRUE(arrived_unharmed(send_datagrams(peer, self, thousand)));
}

TEST_P(EitherIp, CorruptionWithAValidChecksumReachesTheService) {
    const auto connection = Listener(self, 7000).connect_from(peer);
    const std::string text(100'000, 'x');
    apply("a", "NetworkCorrupt", {{"percent", "100"}, {"checksum", "valid"}});
    const Datagrams received = send_datagrams(peer, self, {.count = 100, .interval = 300us});
    EXPECT_THAT(received, SizeIs(100));
    EXPECT_TRUE(std::ranges::none_of(received, &Datagram::intact));
    const std::string arrived = transfer(connection, text);
    EXPECT_EQ(arrived.size(), text.size());
    EXPECT_TRUE(arrived != text);
    heal("a");
    EXPECT_TRUE(transfer(connection, text) == text);
}

TEST_P(EitherIp, BandwidthLimitsAStreamInEachDirection) {
    apply("a", "NetworkBandwidth", {{"rate", "8mbit"}, {"direction", "both"}});
    EXPECT_THAT(megabits_per_second(peer, self, 500'000), AllOf(Ge(1), Le(8)));
    EXPECT_THAT(megabits_per_second(self, peer, 500'000), AllOf(Ge(1), Le(8)));
    heal("a");
    EXPECT_GT(megabits_per_second(peer, self, 5'000'000), 16);
}

TEST_F(Network, TheBoundsOfEachParameterAreProven) {
    const std::vector<std::pair<std::string, FaultParameters>> extremes{
        {"NetworkLoss", {{"percent", "0.1"}}},
        {"NetworkLoss", {{"percent", "100"}, {"direction", "both"}}},
        {"NetworkDuplicate", {{"percent", "0.1"}}},
        {"NetworkDuplicate", {{"percent", "100"}}},
        {"NetworkCorrupt", {{"percent", "0.1"}}},
        {"NetworkReorder", {{"percent", "90"}, {"direction", "both"}}},
        {"NetworkReorder", {{"percent", "0.1"}, {"delay", "1ms"}}},
        {"NetworkDelay", {{"delay", "1ms"}, {"jitter", "1ms"}}},
        {"NetworkDelay", {{"delay", "10s"}, {"jitter", "10s"}}},
        {"NetworkBandwidth", {{"rate", "32kbit"}}},
        {"NetworkBandwidth", {{"rate", "1 Gbit/s"}, {"direction", "both"}}},
        {"NetworkFlap", {{"down", "50ms"}, {"up", "50ms"}}},
    };
    for (const auto& [type, params] : extremes) {
        SCOPED_TRACE(type + " " + to_text(params));
        const std::string id = random_token();
        apply(id, type, params);
        heal(id);
    }
}

}  // namespace
}  // namespace failover::wire
