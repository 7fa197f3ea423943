// Faults that are meant to cause a failover, on the etcd example's cluster.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class Failovers : public testing::Test {
protected:
    fs::path configure(const std::string& task) const {
        return workspace.configure("<include file='" +
                                   source_path("conf/examples/etcd/cluster.xml").string() + R"('/>
            <property name="action.provider" value="FileActionProvider"/>
            <property name="rounds" value="1"/>)" +
                                   task);
    }

    Workspace workspace;
};

TEST_F(Failovers, AFaultIsHeldUntilThereIsANewLeaderAndNoLonger) {
    const FinishedRun run = workspace.run({"run", configure(R"(<task name="cut" expect="failover">
        <action id="a" type="Partition" target="role:leader" from="role:follower" until="elected:a" duration="2m"/></task>)")});
    ASSERT_EQ(run.status, 0) << run;
    const Json finished = run.journal("finished").at(0);
    EXPECT_EQ(finished["figures"]["failover"], true);
    const Json& action = finished["actions"][0];
    EXPECT_LT(action["ended"].get<std::int64_t>() - action["began"].get<std::int64_t>(), 60'000);
    EXPECT_EQ(run.journal("planned").at(0)["expect"], "failover");
}

TEST_F(Failovers, OneThatWasExpectedAndDidNotComeIsInconclusiveAlsoInAReplay) {
    const FinishedRun run = workspace.run({"run", configure(R"(<task name="cut" expect="failover">
        <action id="a" type="Partition" target="role:follower" until="elected:a" duration="1s"/></task>)")});
    ASSERT_EQ(run.status, 2) << run;
    EXPECT_EQ(run.result()["kind"], "no-failover");
    const FinishedRun replay =
        workspace.run({"replay", run.dir, "--task", to_text(run.journal("planned").at(0)["timestamp"])});
    EXPECT_EQ(replay.status, 2) << replay;
    EXPECT_THAT(replay.err, HasSubstr("to use today's, add --config FILE"));
}

TEST_F(Failovers, AFaultOnTheLeaderThatCausesNoneIsToldWithoutBeingAsked) {
    const FinishedRun run = workspace.run(
        {"run",
         configure(R"(<action type="PauseProcess" target="role:leader" duration="50ms" idle="allow"/>)")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("no failover in 1 of 1"));
}

TEST_F(Failovers, AnEndpointThatNeverAnswersIsNotTheClustersFailure) {
    const Instant began = Clock::now();
    const FinishedRun run = workspace.run(
        {"run", configure(R"(<action type="Partition"/>)"), "-D", "client.endpoint=n1:1", "-D",
         "budget.rto=1s", "-D", "budget.outage=1s", "-D", "action.timeout=3s", "-D", "recovery.timeout=2m"});
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_LT(since(began), 2min) << "there was no fault to recover from";
    EXPECT_TRUE(run.result()["rto_ms"].is_null());
    EXPECT_THAT(run.out, HasSubstr("client.endpoint"));
}

TEST(Rpo, ReachesBackIntoEarlierTasksAndHasNoBoundIfTheOldestWriteIsLost) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + R"(
        <property name="var.appendonly" value="no"/>
        <property name="policy" value="OneByOneActionPolicy"/>
        <property name="rounds" value="2"/>
        <property name="task.period" value="4s"/>
        <property name="budget.rpo" value="1h"/>
        <action type="PauseProcess" target="n1" duration="100ms"/>
        <action type="KillProcess" target="n1" duration="100ms"/>)");
    ASSERT_EQ(run.status, 2) << run;
    EXPECT_EQ(run.result()["kind"], "rpo-unbounded");
    EXPECT_GT(run.journal("finished").at(1)["figures"]["rpo_ms"], 4000);
}

TEST_F(Failovers, MistakesAreNamedBeforeARun) {
    const std::map<std::string, std::string> causes{
        {R"(<action type="Partition" target="n1" from="n9"/>)", "n9"},
        {R"(<action type="Partition" target="n1" from="service:etdc"/>)", "etdc"},
        {R"(<action type="Partition" target="n1" from="n1"/>)", "the target itself"},
        {R"(<action type="Partition" shape="ring" from="n2"/>)", "goes only with"},
        {R"(<action type="Partition"/><property name="load.threshold.p99" value="1s"/>)", "has no <load>"},
        {R"(<task expect="fialover"><action type="Partition"/></task>)", "failover"},
        {R"(<action type="Partition"/><property name="client.endpoint" value="http://n1:2379"/>)",
         "HOST:PORT"}};
    for (const auto& [mistake, cause] : causes) {
        const ProgramRun run = run_failover({"validate", configure(mistake)});
        EXPECT_EQ(run.status, 3) << mistake << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace failover
