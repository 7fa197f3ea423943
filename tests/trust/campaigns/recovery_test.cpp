// What counts as recovered, and who is blamed if the cluster is not.
#include "labs.hpp"

namespace failover {
namespace {

TEST(Recovery, AServiceThatDiesJustAfterItsRestartFailsTheLastTask) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="app" nodes="n1,n2">
        <start>if [ -e lock ]; then sleep 0.3; echo stale lock; exit 1; fi; touch lock; exec sleep 9999</start>
        </service>)") + "<action type='KillProcess' target='all' duration='300ms'/>");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.journal("finished").at(0)["verdict"], "fail");
    EXPECT_THAT(run.out, HasSubstr("stale lock"));
    EXPECT_THAT(run.out, Not(HasSubstr("by itself")));
}

TEST(Recovery, AServiceThatItsSupervisorKeepsRestartingHasNotRecovered) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(lab_of(R"(<service name="app" nodes="n1" supervised="true">
        <start>if [ -e lock ]; then sleep 0.4; exit 1; fi; touch lock; exec sleep 9999</start></service>)") +
                             set_key("recovery.timeout", "2s") + "<action type='RestartProcess'/>");
    EXPECT_EQ(run.result()["kind"], "never-recovered") << run;
}

TEST(Recovery, ASupervisorDoesNotHideAServiceThatKeepsDyingAfterItsRestart) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(lab_of(R"(<service name="app" nodes="n1" supervised="true">
        <start>if [ -e lock ]; then sleep 3; exit 1; fi; touch lock; exec sleep 9999</start></service>)") +
                             set_key("task.period", "3500ms") + set_key("task.period.last", "true") +
                             "<action type='RestartProcess'/>");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.out, HasSubstr("app on n1 exited with no fault in force"));
}

TEST(LastingDamage, AServiceThatDiesNamesTheFaultThatRestartedIt) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="app" nodes="n1,n2">
        <start>[ ! -e ran ] || { until [ -e /dev/shm/go ]; do sleep 0.05; done; exit 1; }; touch ran; exec sleep 9999</start>
        </service>)") + set_key("rounds", "2") + set_key("task.period", "0") +
                                                 R"(
        <action type="RestartProcess" target="n1"/>
        <action type="Script" target="n2" inject="touch /dev/shm/go" heal="true" duration="1s"/>)");
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["replay_from"], run.journal("planned").at(0)["timestamp"]);
}

TEST(Recovery, ACrashLoopRunsNoRejoinOnItsRunningService) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="app" nodes="n1">
        <start>exec sleep 9999</start><rejoin>false</rejoin></service>)") +
                                                 "<action type='CrashLoop' duration='500ms'/>");
    EXPECT_EQ(run.status, 0) << run;
}

// If n1 leads, the bridge cuts only two followers from each other, who have little to say.
TEST(SafetyLimit, AKillWaitsForABridgeThatDependsOnItsNode) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(etcd_lab() + set_key("safety.max.nodes", "1") + R"(<task>
        <action id="a" type="Partition" shape="bridge" target="n1" duration="1s" idle="allow"/>
        <action type="KillProcess" target="n1" after="a" duration="100ms"/></task>)");
    ASSERT_EQ(run.status, 0) << run;
    const Json actions = run.journal("finished").at(0)["actions"];
    EXPECT_GE(actions[1]["began"], actions[0]["ended"]);
}

TEST(Recovery, WaitsForReady) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="app" nodes="n1">
        <rejoin>mv warm cold</rejoin>
        <start>[ ! -e cold ] || sleep 2; touch warm; exec sleep 9999</start>
        <ready>test -e warm</ready></service>)") +
                                                 "<action type='KillProcess' duration='100ms'/>");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(run.journal("finished").at(0)["figures"]["converge_ms"], 1500);
}

TEST(Recovery, AServiceWhosePortStaysClosedHasNotRecovered) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="app" nodes="n1" port="6379">
        <start>[ ! -e ran ] || exec sleep 9999; touch ran; exec redis-server --protected-mode no</start>
        </service>)") + set_key("recovery.timeout", "2s") +
                                                 "<action type='RestartProcess'/>");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.out, HasSubstr("app on n1 is not ready: nothing listens on its port"));
}

TEST(Recovery, AServiceThatIsStillExitingAtTheHealIsStartedAgain) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(lab_of(R"(<service name="s" nodes="n1">
        <start>while echo x >> wal; do sleep 0.1; done; sleep 1.2; exit 10</start></service>)") +
                             set_key("rounds", "2") + "<action type='DiskReadOnly' duration='1s'/>");
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.err, HasSubstr("s on n1 exited after DiskReadOnly on n1, and was started again"));
}

TEST(Recovery, AServiceThatDiedBeforeItsKillIsTheClustersFailure) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"(<service name="s" nodes="n1,n2">
        <start>exec sleep 9999</start>
        <start nodes="n2">until [ -e /dev/shm/go ]; do sleep 0.05; done</start>
        <rejoin>sleep 1.5</rejoin></service>)") + R"(<task>
        <action id="go" type="Script" target="n1" inject="touch /dev/shm/go" heal="true" duration="1s"/>
        <action type="KillProcess" target="n1,n2" after="go.end" duration="1s"/></task>)");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.out, HasSubstr("s on n2 died by itself"));
    EXPECT_EQ(run.result()["witness"]["exited"], true);
}

TEST(Leases, HoldOnOneNodeWhileAnotherIsSlowToStop) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(lab_of(R"(<service name="s" nodes="n1,n2">
        <start>exec sleep 9999</start>
        <start nodes="n2">trap '' TERM; exec sleep 9999</start></service>)") +
                             set_key("action.lease", "3s") +
                             "<action type='StopProcess' target='n1,n2' grace='4s' duration='500ms'/>");
    EXPECT_EQ(run.status, 0) << run;
}

TEST(LastingDamage, IsNamedByALaterFailureAndReplayedWithIt) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(etcd_lab() + set_key("rounds", "3") + set_key("task.period", "0") + R"(
        <action type="CorruptFile" target="n2" file="data/member/wal/*.wal"/>
        <action type="PauseProcess" target="n3" duration="100ms"/>
        <action type="RestartProcess" target="n2"/>)");
    ASSERT_EQ(run.status, 1) << run;
    const std::string first = to_text(run.journal("planned").at(0)["timestamp"]);
    EXPECT_THAT(run.result()["reason"], testing::ContainsRegex("CorruptFile on n2.* in task " + first));
    EXPECT_THAT(run.out, HasSubstr("--from " + first));
    EXPECT_THAT(read_file(run.dir / "junit.xml"), HasSubstr("--from " + first));

    const FinishedRun replay = workspace.run({"replay", run.dir});
    EXPECT_EQ(replay.status, 1) << replay;
    EXPECT_EQ(replay.journal("planned").size(), 3);
}

}  // namespace
}  // namespace failover
