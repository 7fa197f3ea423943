// The thresholds as a gate for a service without data.
#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>

namespace failover::load {
namespace {

LoadOutcome run_example(const std::string& name, Strings arguments = {}) {
    arguments.insert(arguments.begin(), source_path("conf/examples") / name / "Failover.xml");
    return LoadProcess("", arguments, "run").finish();
}

// The load wants a key, which appears `delay` seconds after the server has started.
LoadOutcome run_with_warm_up(int delay, const Strings& arguments = {}) {
    const std::string campaign = fmt::format(R"xml(
        <property name="action.provider" value="FileActionProvider"/>
        <property name="rounds" value="1"/>
        <property name="load.threshold.error.ratio" value="0.01"/>
        <cluster lab="true"><service name="redis" nodes="n1" port="6379">
          <start>(sleep {}; redis-cli set key here) &amp; exec redis-server --protected-mode no --save ""</start>
        </service></cluster>
        <load connections="2" rate="100"><redis address="n1" contains="1">EXISTS key</redis></load>
        <action type="NetworkDelay" delay="5ms" duration="1s"/>)xml",
                                             delay);
    return LoadProcess(campaign, arguments, "run").finish();
}

TEST(Slo, HoldsWhereTheProxyRetriesAndEachFigureStandsBesideItsLimit) {
    const LoadOutcome outcome = run_example("web-slo");
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.output,
                testing::ContainsRegex("p99: .* ms, in the worst task .* ms .limit 1000.0 ms"));
    EXPECT_THAT(outcome.output, HasSubstr("(limit 1.00%)"));
    EXPECT_GE(outcome.load["thresholds"]["p99_ms"]["worst"], 390);
}

TEST(Slo, BreaksWhereItDoesNot) {
    const LoadOutcome outcome = run_example("web-slo-no-retry");
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.result["kind"], "load-errors");
}

// Half of the requests fail during the fault, which is under half of the task.
TEST(Slo, ACalmDoesNotDiluteTheFaultsOwnWindow) {
    const Strings lenient{"-D", "rounds=1",          "-D", "load.threshold.error.ratio=0.33",
                          "-D", "recovery.uptime=2s"};
    const LoadOutcome in_window = run_example("web-slo-no-retry", lenient);
    EXPECT_EQ(in_window.status, 1) << in_window;
    EXPECT_THAT(in_window.output, HasSubstr("during the faults, "));

    Strings by_task = lenient;
    by_task.insert(by_task.end(), {"-D", "load.threshold.window=task"});
    const LoadOutcome diluted = run_example("web-slo-no-retry", by_task);
    EXPECT_EQ(diluted.status, 0) << diluted;
}

TEST(Slo, TheAnswersToABacklogDoNotHideAFreeze) {
    const LoadOutcome outcome = LoadProcess(R"(
        <property name="action.provider" value="FileActionProvider"/>
        <property name="rounds" value="1"/>
        <property name="load.threshold.tps" value="20"/>
        <property name="load.threshold.window" value="fault"/>
        <cluster lab="true"><service name="redis" nodes="n1" port="6379">
          <start>redis-server --protected-mode no --save ""</start>
        </service></cluster>
        <load connections="2" rate="100"><redis address="n1">PING</redis></load>
        <action type="PauseProcess" target="n1" at="1s" duration="2s"/>)",
                                            {}, "run")
                                    .finish();
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("in the slowest second of the faults, 0.0 requests"));
}

TEST(Slo, TheFirstFaultWaitsUntilTheServiceHasWarmedUp) {
    const LoadOutcome outcome = run_with_warm_up(4, {"-D", "load.stop.error.window=1s"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_GT(outcome.load["errors"], 0);
    EXPECT_EQ(outcome.load["faults"][0]["during"]["errors"], 0);
    EXPECT_EQ(outcome.load["thresholds"]["error_ratio"]["run"], 0);
}

TEST(Slo, NothingIsInjectedIntoAServiceThatNeverAnswersRightly) {
    const LoadOutcome outcome = run_with_warm_up(600, {"-D", "load.baseline.timeout=1s"});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_EQ(outcome.result["kind"], "no-load");
    EXPECT_EQ(outcome.result["tasks"], 0);
}

}  // namespace
}  // namespace failover::load
