#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

// The figures of ten requests, one after the other.
Json ten_requests(const std::string& address, const std::string& attributes,
                  const std::string& payload = "PING") {
    const LoadOutcome outcome = LoadProcess(fmt::format(R"(<load connections="1" rate="50" duration="200ms">
        <tcp address="{}" {}>{}</tcp></load>)",
                                                        address, attributes, payload))
                                    .finish();
    EXPECT_EQ(outcome.load.at("requests"), 10) << outcome;
    return outcome.load;
}

TEST(LoadTcp, AReplyInThreePartsIsOneReply) {
    TcpServer server([](TcpServer::Peer& peer) {
        while (peer.read() == "PING") {
            for (const std::size_t size : {4096, 512, 594}) {
                sleep_for(5ms);
                peer.write(std::string(size, 'x'));
            }
        }
    });
    const Json figures = ten_requests(server.address(), R"(frame="fixed" length="5202")");
    EXPECT_EQ(figures["errors"], 0);
    EXPECT_EQ(figures["bytes_received"], 52'020);
    EXPECT_EQ(figures["extra_bytes"], 0);
    EXPECT_GE(figures["latency_ms"]["p50"], 15);
    EXPECT_EQ(server.connections(), 1);
}

TEST(LoadTcp, BytesAfterAFrameAreReportedAndDrained) {
    TcpServer server([](TcpServer::Peer& peer) {
        while (!peer.read().empty()) {
            peer.write("reply\n" + std::string(200'000, 'x'));
            sleep_for(10ms);
            peer.write("late");
        }
    });
    const Json figures = ten_requests(server.address(), R"(contains="reply" linger="10s")");
    EXPECT_EQ(figures["errors"], 0);
    EXPECT_EQ(figures["extra_bytes"], 2'000'040);
    EXPECT_EQ(server.resets(), 0);
}

TEST(LoadTcp, WithoutReuseOrLingerEachConnectionEndsInAReset) {
    TcpServer server([](TcpServer::Peer& peer) {
        while (!peer.read().empty()) {
            peer.write("\n");
        }
    });
    EXPECT_EQ(ten_requests(server.address(), R"(reuse="false" linger="0")")["errors"], 0);
    EXPECT_EQ(server.connections(), 10);
    EXPECT_EQ(server.resets(), 10);
}

TEST(LoadTcp, ReadsToTheCloseAfterSendingMoreThanASocketHolds) {
    const std::string payload(3'000'000, 'p');
    const TcpServer server([&](TcpServer::Peer& peer) {
        sleep_for(20ms);
        std::size_t size = 0;
        for (std::size_t part = 1; part > 0 && size < payload.size(); size += part) {
            part = peer.read().size();
        }
        peer.write(std::to_string(size));
    });
    EXPECT_EQ(ten_requests(server.address(), R"(frame="close" contains="3000000")", payload)["errors"], 0);
}

TEST(LoadTcp, AnEndlessReplyIsAnError) {
    const auto sending = [](std::size_t size, Duration pause) {
        return TcpServer([=](TcpServer::Peer& peer) {
            while (peer.write(std::string(size, 'x'))) {
                sleep_for(pause);
            }
        });
    };
    EXPECT_EQ(ten_requests(sending(65536, 0ms).address(), R"(reply.limit="1m")")["errors_by_kind"],
              Json({{"oversized", 10}}));
    const Json dribbled = ten_requests(sending(1, 1ms).address(), R"(timeout="50ms")");
    EXPECT_EQ(dribbled["errors"], 10);
    EXPECT_GT(dribbled["errors_by_kind"]["timeout"], 0);
}

TEST(LoadTcp, ThinkTimeAndRampHoldAClosedLoopBack) {
    std::mutex mutex;
    std::vector<Instant> arrivals;
    TcpServer server([&](TcpServer::Peer& peer) {
        std::unique_lock lock(mutex);
        arrivals.push_back(Clock::now());
        lock.unlock();
        while (!peer.read().empty()) {
            peer.write("\n");
        }
    });
    const Instant began = Clock::now();
    const LoadOutcome outcome =
        LoadProcess(fmt::format(R"(<load connections="2" ramp="1s" duration="1500ms" think="100ms">
        <tcp address="{}">x</tcp></load>)",
                                server.address()))
            .finish();
    ASSERT_EQ(server.connections(), 2) << outcome;
    EXPECT_GE(arrivals[1] - began, 500ms);
    EXPECT_LE(outcome.load["requests"], 15 + 10);
    EXPECT_GE(outcome.load["requests"], 8);
}

TEST(LoadRedis, SignsInAndMovesOnFromAReplica) {
    const RedisServer replica(
        {"--requirepass", "s3 cret", "--replicaof", "127.0.0.1", std::to_string(unused_port())});
    const RedisServer primary({"--requirepass", "s3 cret"});
    const TempDir secrets;
    write_file(secrets / "password", "s3 cret\n");
    const LoadOutcome outcome =
        LoadProcess(fmt::format(R"(<load connections="2" rate="500" duration="200ms"><counter name="n"/>
        <redis address="{},{}" password.file="{}" contains="OK">SET "key ${{n}}" v</redis></load>)",
                                replica.address(), primary.address(), (secrets / "password").string()))
            .finish();
    EXPECT_EQ(outcome.load["errors_by_kind"], Json({{"status", 2}})) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("READONLY"));
    EXPECT_EQ(primary.ask({"-a", "s3 cret", "DBSIZE"}), "98");
    EXPECT_EQ(primary.ask({"-a", "s3 cret", "GET", "key 100"}), "v");
}

}  // namespace
}  // namespace failover::load
