// The examples, against Debian's MariaDB and Galera.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

Json figures_of_task(const FinishedRun& run, std::size_t task = 0) {
    return run.journal("finished").at(task)["figures"];
}

TEST(MysqlExamples, GaleraLosesNothingWhenOneNodeIsCutOffOrAllAreKilled) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("mysql")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(figures_of_task(run)["failover"], true);
    EXPECT_GE(figures_of_task(run, 1)["longest_outage_ms"], 500);
    EXPECT_EQ(figures_of_task(run, 1)["replicas"]["compared"], Json({"n1", "n2", "n3"}));
    // Without their positions, the nodes could start from one that lacks writes.
    for (const char* const node : {"n1", "n2", "n3"}) {
        EXPECT_THAT(read_file(run.dir / "logs" / node / "mysql.log"),
                    testing::ContainsRegex("initial position: [-0-9a-f]+:[1-9]"));
    }
}

TEST(MysqlExamples, AGaleraNodeThatIsLockedForABackupServesStaleReads) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("mysql-stale-reads")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "stale-read");
    EXPECT_EQ(run.result()["lost_writes"], 0);
    EXPECT_THAT(read_file(run.dir / "tasks.jsonl"), HasSubstr(R"("state":"Donor/Desynced")"));
}

TEST(MysqlExamples, RepeatableReadIsNotSnapshotIsolation) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("mysql-repeatable-read")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.result()["kind"].get<std::string>(), testing::AnyOf("G-single", "internal"));
}

// Were the default level asked for as REPEATABLE READ, it would fail as the example does.
TEST(MysqlExamples, ByDefaultTransactionsAskForSerializableAndAreJudgedAsSnapshots) {
    Workspace workspace;
    const FinishedRun run = workspace.run(
        {"run", example_file("mysql-repeatable-read"), "-D", "client.isolation=", "-D", "rounds=1"});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(figures_of_task(run)["isolation"], "snapshot-isolation");
    EXPECT_EQ(figures_of_task(run)["strongest_isolation"], "strict-serializable");
}

// Were the lists' rows missing, the readers' locks on the gap would keep every insert out.
TEST(MysqlExamples, ManySerializableReadersDoNotStarveTheWriters) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run({"run", example_file("mysql-repeatable-read"), "-D", "client.isolation=serializable",
                       "-D", "rounds=1", "-D", "client.count=12", "-D", "client.rate=0"});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(figures_of_task(run)["acknowledged_writes"], 10) << run;
}

TEST(MysqlExamples, ABackupsLockHoldsUpTransfersUntilItEnds) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        "<include file='" + source_path("conf/examples/mysql/one-server.xml").string() + R"('/>
        <property name="workload" value="bank"/>
        <property name="action.provider" value="FileActionProvider"/>
        <property name="rounds" value="1"/>
        <action type="BackupLock" duration="1500ms"/>)");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(figures_of_task(run)["longest_outage_ms_by_operation"]["transfer"], 1400);
}

}  // namespace
}  // namespace failover
