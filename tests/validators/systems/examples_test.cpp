// The shipped configurations, against Debian's etcd and Redis.
#include <set>

#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(Examples, EtcdPasses) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("etcd")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.result()["tasks"], 3);
}

TEST(Examples, SerializableEtcdReadsAreStaleAndNothingIsLost) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("etcd-stale-reads")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "stale-read");
    EXPECT_GT(run.result()["stale_reads"], 0);
    EXPECT_EQ(run.result()["lost_writes"], 0);
}

TEST(Examples, RedisWithSentinelPassesAcrossAFailover) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("redis-sentinel")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(run.result()["by_action"]["KillProcess"]["new_leader_ms"]["max"], 1000);
}

TEST(Examples, AnIsolatedRedisMasterLosesWrites) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("redis-lost-writes")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_GT(run.result()["lost_writes"], 100);
    EXPECT_THAT(run.out, HasSubstr("acknowledged writes lost after isolating n1 (leader); longest outage"));
}

TEST(Examples, TheDemoPassesUnderLoadAndItsReplayAppliesTheSameLoad) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", source_path("conf/Failover.xml")});
    ASSERT_EQ(run.status, 0) << run;
    const Json load = run.result()["load"];
    std::set<std::string> types;
    for (const Json& fault : load["faults"]) {
        types.insert(fault["type"].get<std::string>());
        for (const char* const phase : {"before", "during", "after"}) {
            EXPECT_GT(fault[phase]["requests"], 0) << fault;
        }
    }
    EXPECT_THAT(types, ElementsAre("CpuThrottle", "KillProcess", "NetworkDelay", "Partition"));

    const FinishedRun replay =
        workspace.run({"replay", run.dir, "--task", to_text(run.journal("planned").at(1)["timestamp"])});
    ASSERT_EQ(replay.status, 0) << replay;
    EXPECT_NEAR(replay.result()["load"]["throughput"], load["throughput"], 30);
}

}  // namespace
}  // namespace failover
