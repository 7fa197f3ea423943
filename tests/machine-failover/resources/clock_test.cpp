#include "subject_test.hpp"

namespace failover {
namespace {

class ClockSkew : public SubjectTest {
protected:
    void expect_offset(Duration offset) {
        for (const std::string call : {"clock_gettime", "gettimeofday", "time"}) {
            EXPECT_NEAR(std::stod(ask(call)) - static_cast<double>(epoch_ms()) / 1000, offset / 1.0s, 20)
                << call;
        }
    }
};
WITH_ANY_RIGHTS(ClockSkew);

TEST_P(ClockSkew, ShiftsOnlyTheServicesWallClock) {
    start_subject();
    EXPECT_EQ(inject("a", "ClockSkew")["offset_ms"], 300'000);
    expect_offset(5min);
    EXPECT_NEAR(std::stod(ask("monotonic")), Clock::now().time_since_epoch() / 1.0s, 20);
    EXPECT_GE(time_to("wait"), 150ms);
    EXPECT_EQ(heal("a")["offset_ms"], 0);
    expect_offset(0s);
}

TEST_P(ClockSkew, AddsUpAndLastsThroughARestart) {
    start_subject();
    inject("a", "ClockSkew", {{"offset", "1h"}});
    inject("b", "ClockSkew", {{"offset", "3h"}, {"direction", "backward"}});
    inject("restart", "RestartProcess");
    ASSERT_TRUE(answers());
    expect_offset(-2h);
    EXPECT_GE(time_to("wait"), 150ms);
    heal("a");
    expect_offset(-3h);
    node.agent().renew("b", 200ms);
    node.kill_agent();
    EXPECT_TRUE(wait_for([&] { return std::stoll(ask("time")) > epoch_ms() / 1000 - 60; }, 20s));
}

using ClockShim = ClockSkew;
WITH_CALLERS_RIGHTS(ClockShim);

TEST_P(ClockShim, IsUnprovenWhileTheServiceReadsNoClock) {
    start_subject("idle");
    const Proof proof = node.apply("a", "ClockSkew", {{"service", "db"}});
    EXPECT_FALSE(proof.proven);
    EXPECT_THAT(proof.evidence.value("reason", ""), HasSubstr("did not read"));
}

TEST_P(ClockShim, IsUnavailableToAStaticProgram) {
    start_service(shell_quote(subject_program("static_subject").string()) + " db; true");
    ASSERT_TRUE(answers());
    EXPECT_THAT(obstacle("ClockSkew"), HasSubstr("statically linked"));
    EXPECT_THAT(refusal("ClockSkew"), HasSubstr("409: "));
}

TEST_P(ClockShim, IsUnavailableToAGoProgram) {
    start_service("exec etcd");
    EXPECT_TRUE(wait_for([&] { return obstacle("ClockSkew").starts_with("etcd is a Go program"); }, 20s));
}

TEST_P(ClockShim, WorksInAServiceThatSomebodyElseStarts) {
    node.start_agent(R"(<service name="db" pidfile="db.pid" clock.file="db.clock"/>)");
    const auto run = [&](std::map<std::string, std::string> environment) {
        Subprocess subject(node.inside({.argv = {subject_program(), "db"},
                                        .directory = node.dir,
                                        .environment = std::move(environment)}));
        write_file(node.dir / "db.pid", std::to_string(subject.pid()));
        EXPECT_TRUE(answers());
        return subject;
    };
    {
        const Subprocess plain = run({});
        EXPECT_THAT(obstacle("ClockSkew"), HasSubstr("start it with LD_PRELOAD="));
    }
    const Subprocess preloaded = run({{"LD_PRELOAD", built_program("../lib/failover/libfailover-clock.so")},
                                      {"FAILOVER_CLOCK_FILE", node.dir / "db.clock"}});
    inject("a", "ClockSkew", {{"offset", "1d"}});
    expect_offset(24h);
    heal("a");
    expect_offset(0s);
}

}  // namespace
}  // namespace failover
