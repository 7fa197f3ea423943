#include <csignal>

#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

TEST(LoadOutage, APauseShowsInTheLatencyTheOutageAndTheSeries) {
    Nginx nginx;
    LoadProcess load("", {"--url", nginx.url(), "--connections", "8", "--threads", "2", "--rate", "500",
                          "--duration", "6s", "-D", "load.jtl=true"});
    nginx.await_requests(500);
    nginx.signal(SIGSTOP);
    const Instant paused = Clock::now();
    sleep_for(3s);
    nginx.signal(SIGCONT);
    const auto pause = static_cast<double>(since(paused).count());

    const LoadOutcome outcome = load.finish();
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.load["requests"], 3000);
    EXPECT_EQ(outcome.load["errors"], 0);
    EXPECT_EQ(nginx.log().size(), 3000);
    EXPECT_NEAR(outcome.load["latency_ms"]["p99"], pause, 300);
    EXPECT_NEAR(outcome.load["longest_outage_ms"], pause, 300);
    EXPECT_TRUE(outcome.load["stop_reason"].is_null());

    const CsvRows series = read_csv_rows(load.run_dir() / "load.csv");
    ASSERT_GE(series.size(), 6);
    int requests = 0;
    for (std::size_t second = 0; second < series.size(); ++second) {
        EXPECT_EQ(series[second].at("second"), std::to_string(second));
        requests += std::stoi(series[second].at("requests"));
    }
    EXPECT_EQ(requests, 3000);
    // The pause begins at about 1 s, so only this second lies well inside it.
    EXPECT_EQ(series[2].at("requests"), "0");
    EXPECT_EQ(read_csv_rows(load.run_dir() / "load.jtl").size(), 3000);
}

TEST(LoadOutage, ABreachThatTheGeneratorsOwnStallCausedIsInconclusive) {
    const Nginx nginx;
    LoadProcess load(
        "", {"--url", nginx.url(), "--rate", "100", "--duration", "4s", "-D", "load.threshold.p99=1s"});
    nginx.await_requests(20);
    load.signal(SIGSTOP);
    sleep_for(2s);
    load.signal(SIGCONT);
    const LoadOutcome outcome = load.finish();
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("generator was itself kept from running"));
}

TEST(LoadOutage, RequestsThatAPauseSwallowsForGoodAreCounted) {
    Nginx nginx;
    LoadProcess load("", {"--url", nginx.url(), "--rate", "200", "--duration", "2s", "--timeout", "500ms",
                          "-D", "load.threshold.error.ratio=0.01"});
    nginx.await_requests(50);
    nginx.signal(SIGSTOP);
    const LoadOutcome outcome = load.finish();
    ASSERT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.load["requests"], 400);
    EXPECT_NEAR(outcome.load["errors"], 400 - static_cast<double>(nginx.log().size()), 1);
    EXPECT_GT(outcome.load["errors_by_kind"]["timeout"], 0);
    EXPECT_GT(outcome.load["errors_by_kind"]["unsent"], 0);
    EXPECT_NEAR(outcome.load["longest_outage_ms"], 5 * outcome.load["errors"].get<double>(), 300);
}

TEST(LoadOutage, ReconnectsWithBackOffWhenAKilledServerReturns) {
    Nginx nginx;
    LoadProcess load(
        fmt::format(R"(<load connections="4" duration="1m"><http url="{}"/></load>)", nginx.url()));
    nginx.await_requests(100);
    nginx.kill();
    const Instant killed = Clock::now();
    sleep_for(1s);
    nginx.start();
    nginx.await_requests(nginx.log().size() + 100);
    const Duration at_most = since(killed) + 1s;
    load.signal(SIGINT);

    const LoadOutcome outcome = load.finish();
    ASSERT_EQ(outcome.status, 130) << outcome;
    EXPECT_EQ(outcome.result["interrupted"], true);
    EXPECT_GT(outcome.load["errors_by_kind"]["refused"], 0);
    EXPECT_LT(outcome.load["errors"], at_most.count() / 10);
    EXPECT_GE(outcome.load["longest_outage_ms"], 1000);
    EXPECT_LE(outcome.load["longest_outage_ms"], at_most.count());
}

TEST(LoadOutage, FollowsAFailoverToTheNextAddress) {
    Nginx first;
    const Nginx unwell("if ($uri) { return 503; }");
    const Nginx last;
    LoadProcess load(fmt::format(
        R"(<load connections="2" rate="200" duration="2s"><http url="http://service/" address="{},{},{}"/></load>)",
        first.address(), unwell.address(), last.address()));
    first.await_requests(20);
    EXPECT_THAT(last.log(), IsEmpty());
    first.kill();
    const LoadOutcome outcome = load.finish();
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_LE(outcome.load["errors"], 4);
    EXPECT_GE(first.log().size() + last.log().size(), 395);
}

TEST(LoadStops, TooManyErrorsEndTheRun) {
    Nginx nginx;
    LoadProcess load(
        "", {"--url", nginx.url(), "--rate", "100", "--duration", "10m", "-D", "load.stop.error.window=2s"});
    nginx.await_requests(20);
    nginx.kill();
    const LoadOutcome outcome = load.finish();
    ASSERT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.result["verdict"], "fail");
    EXPECT_EQ(outcome.load["stop_reason"], "too_many_errors");
    EXPECT_THAT(outcome.output, HasSubstr("protective stop too_many_errors"));
}

TEST(LoadStops, AHangCountsThoughItsRequestsTimeOutAfterTheEnd) {
    Nginx nginx;
    LoadProcess load("", {"--url", nginx.url(), "--rate", "10", "--connections", "60", "--duration", "5s",
                          "--timeout", "5s", "-D", "load.stop.error.window=2s"});
    nginx.await_requests(3);
    nginx.signal(SIGSTOP);
    const LoadOutcome outcome = load.finish();
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.load["stop_reason"], "too_many_errors");
}

TEST(LoadStops, NoThroughputEndsTheRun) {
    Nginx nginx;
    nginx.signal(SIGSTOP);
    const LoadOutcome outcome = LoadProcess("", {"--url", nginx.url(), "--duration", "10m", "--timeout", "1m",
                                                 "-D", "load.stop.min.tps.window=1s"})
                                    .finish();
    ASSERT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.load["stop_reason"], "too_low_tps");
    EXPECT_EQ(outcome.load["errors_by_kind"], Json({{"unanswered", 8}}));
}

TEST(LoadStops, ARunWithNoSuccessIsInconclusive) {
    const LoadOutcome outcome =
        LoadProcess("", {"--url", fmt::format("http://127.0.0.1:{}", unused_port()), "--duration", "200ms"})
            .finish();
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("Connection refused"));
}

TEST(LoadGenerator, OwnsUpWhenItWasKeptFromRunning) {
    const Nginx nginx;
    LoadProcess load("", {"--url", nginx.url(), "--rate", "100", "--duration", "2s"});
    nginx.await_requests(5);
    load.signal(SIGSTOP);
    sleep_for(700ms);
    load.signal(SIGCONT);
    const LoadOutcome outcome = load.finish();
    EXPECT_EQ(outcome.load["generator"]["limited"], true) << outcome;
    EXPECT_GE(outcome.load["generator"]["late_ms"], 500);
    EXPECT_EQ(outcome.load["errors"], 0);
}

}  // namespace
}  // namespace failover::load
