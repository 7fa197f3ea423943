// The thresholds judge the time between tasks, and after the last one.
#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>

namespace failover::load {
namespace {

// The load wants a key that lives for `lifetime` seconds after each fault has healed.
LoadOutcome run_with_key_for(int lifetime, const Strings& arguments) {
    const std::string campaign = fmt::format(R"(
        <property name="action.provider" value="FileActionProvider"/>
        <property name="task.period" value="4s"/>
        <property name="load.threshold.error.ratio" value="0.15"/>
        <cluster lab="true"><service name="redis" nodes="n1" port="6379">
          <start>redis-server --protected-mode no --save ""</start>
          <ready>test -e seeded || {{ redis-cli set key here &amp;&amp; touch seeded; }}</ready>
        </service></cluster>
        <load connections="2" rate="100"><redis address="n1" contains="1">EXISTS key</redis></load>
        <action type="Script" inject="true" heal="redis-cli -h n1 expire key {}" duration="3s"/>)",
                                             lifetime);
    return LoadProcess(campaign, arguments, "run").finish();
}

TEST(LoadBetweenTasks, ErrorsAfterATaskFailTheCampaign) {
    const LoadOutcome outcome = run_with_key_for(1, {"-D", "rounds=2"});
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.result["kind"], "load-errors");
    EXPECT_THAT(outcome.output, HasSubstr("and the time after it"));
}

TEST(LoadBetweenTasks, TheTimeAfterTheLastTaskIsJudged) {
    const Strings last{"-D", "rounds=1", "-D", "task.period.last=true"};
    const LoadOutcome bad = run_with_key_for(1, last);
    EXPECT_EQ(bad.status, 1) << bad;
    EXPECT_EQ(bad.result["kind"], "load-errors");
    const LoadOutcome good = run_with_key_for(600, last);
    EXPECT_EQ(good.status, 0) << good;
}

}  // namespace
}  // namespace failover::load
