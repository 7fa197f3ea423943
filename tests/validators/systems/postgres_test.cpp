// Against Debian's PostgreSQL.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

// The example's cluster with `from` replaced by `to`, and one round of `content`.
std::string postgres_lab(const Workspace& workspace, const std::string& content, const std::string& from = "",
                         const std::string& to = "") {
    std::string cluster = read_file(source_path("conf/examples/postgres/cluster.xml"));
    write_file(workspace / "cluster.xml", cluster.replace(cluster.find(from), from.size(), to));
    return R"(<include file="cluster.xml"/>
              <property name="action.provider" value="FileActionProvider"/>
              <property name="rounds" value="1"/>)" +
           content;
}

TEST(Postgres, TheExampleFailsOverAndBackWithSynchronousReplicationRestored) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("postgres")});
    ASSERT_EQ(run.status, 0) << run;
    Strings promoted;
    for (const Json& task : run.journal("finished")) {
        const Json& promote = task["actions"][2];
        promoted.push_back(promote["nodes"][0].get<std::string>() + " to timeline " +
                           promote["evidence"]["wal_file"].get<std::string>().substr(7, 1));
        EXPECT_EQ(promote["evidence"]["suspended_standby_names"], "*");
        EXPECT_EQ(promote["heal_evidence"]["synchronous_standby_names"], "*");
        // A primary that is cut off acknowledges nothing only if it is synchronous.
        EXPECT_GE(task["figures"]["longest_outage_ms_by_operation"]["write"], 1900);
    }
    EXPECT_THAT(promoted, ElementsAre("n2 to timeline 2", "n1 to timeline 3"));
}

TEST(Postgres, AsynchronousReplicationLosesWrites) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("postgres-async")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "lost-write");
}

TEST(Postgres, TheSecondRoundCatchesARejoinThatLeavesReplicationAsynchronous) {
    Workspace workspace;
    const std::string two_failovers =
        "<include file=\"" + source_path("conf/examples/postgres/failover-task.xml").string() + R"("/>
      <property name="rounds" value="2"/>
      <property name="recovery.timeout" value="6s"/>)";
    const FinishedRun run =
        workspace.run_config(postgres_lab(workspace, two_failovers, "rm -f data/postgresql.auto.conf"));
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["tasks"], 2);
    EXPECT_THAT(run.out, HasSubstr("synchronous_standby_names is now empty on n1"));
}

TEST(Postgres, PromotingBesideALivePrimaryNeverRecovers) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(postgres_lab(workspace, R"(
      <property name="recovery.timeout" value="2s"/>
      <action type="Promote" synchronous="keep" duration="100ms"/>)"));
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "never-recovered");
    EXPECT_THAT(run.out, HasSubstr("several primaries: n1, n2"));
}

TEST(Postgres, PromotingThePrimaryIsNotProven) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(postgres_lab(workspace, R"(<action type="Promote" target="role:primary"/>)"));
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("n1 is not a standby"));
}

// SIGTERM to every process, the lab's default, leaves a standby hanging until it is killed.
TEST(Postgres, TheLabsStopCommandStopsAStandbyCleanly) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        postgres_lab(workspace, R"(<action type="StopProcess" target="n2" duration="100ms"/>)"));
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.journal("finished").at(0)["actions"][0]["evidence"]["nodes"]["n2"]["clean"], true);
    EXPECT_THAT(read_file(run.dir / "logs/n2/postgres.log"), HasSubstr("received fast shutdown request"));
}

TEST(Postgres, StalledCommitsDoNotUseUpConnectionsAndAnIsolatedStandbyReadsStale) {
    Workspace workspace;
    const fs::path file =
        workspace.configure(postgres_lab(workspace, R"(
      <property name="client.timeout" value="300ms"/>
      <action type="Partition" target="role:standby" duration="3s"/>)",
                                         "max_wal_size", "max_connections = 15\nmax_wal_size"));
    const FinishedRun stalled = workspace.run({"run", file});
    ASSERT_EQ(stalled.status, 0) << stalled;
    EXPECT_GE(stalled.result()["longest_outage_ms"], 2900);
    EXPECT_THAT(read_file(stalled.dir / "logs/n1/postgres.log"), Not(HasSubstr("too many clients")));

    const FinishedRun stale = workspace.run(
        {"run", file, "-D", "var.standby.names=", "-D", "postgres.reads=any", "-D", "budget.stale.reads=0"});
    ASSERT_EQ(stale.status, 1) << stale;
    EXPECT_EQ(stale.result()["kind"], "stale-read");
}

}  // namespace
}  // namespace failover
