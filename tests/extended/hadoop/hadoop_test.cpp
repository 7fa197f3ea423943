// Campaigns against real HDFS and HBase servers. A lab takes a minute to start, so each test runs several
// tasks.
#include <set>

#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class HadoopLab : public testing::Test {
protected:
    // The outcome of each task is left in `tasks`.
    FinishedRun run_file(const std::string& name) {
        const fs::path file = source_path("tests/extended/hadoop") / name;
        FinishedRun run{run_failover({"run", file, "--out", workspace / "run"}, 14min), workspace / "run"};
        tasks = run.journal("finished");
        return run;
    }

    // "pass", or the kind of the first finding.
    Strings outcomes() const {
        Strings kinds;
        for (const Json& task : tasks) {
            kinds.push_back(task["findings"].empty() ? task["verdict"] : task["findings"][0]["kind"]);
        }
        return kinds;
    }

    Workspace workspace;
    std::vector<Json> tasks;
};

TEST_F(HadoopLab, HdfsSurvivesAFailoverAndLosesTheOnlyReplica) {
    const FinishedRun run = run_file("hdfs.xml");
    ASSERT_THAT(outcomes(), ElementsAre("pass", "lost-write")) << run;
    EXPECT_EQ(run.status, 1);
    EXPECT_GT(tasks[0]["figures"]["new_leader_ms"], 1000);
    EXPECT_GT(tasks[1]["figures"]["lost_writes"], 0);
    EXPECT_THAT(to_text(tasks[1]["findings"]), HasSubstr("missing block"));
}

TEST_F(HadoopLab, HBaseSurvivesOperationsAndCrashesButNotAServerThatStaysDown) {
    const FinishedRun run = run_file("hbase.xml");
    ASSERT_THAT(outcomes(), ElementsAre("pass", "pass", "pass", "never-recovered")) << run;
    EXPECT_THAT(to_text(tasks[3]["findings"][0]), HasSubstr("regionserver on rs2"));
    EXPECT_GT(tasks[2]["figures"]["new_leader_ms"], 1000);

    std::map<std::string, Json> seen;
    for (const Json& action : tasks[0]["actions"]) {
        seen[action["type"]] = action["evidence"];
    }
    const auto servers_after = [&](const std::string& type) {
        const Json& regions = seen[type]["regions_after"];
        return std::set<Json>(regions.begin(), regions.end()).size();
    };
    EXPECT_NE(seen["MoveRegion"]["regions_after"], seen["MoveRegion"]["regions_before"]);
    EXPECT_EQ(servers_after("UnbalanceRegions"), 1);
    EXPECT_EQ(servers_after("BalanceRegions"), 3);
    EXPECT_GT(seen["FlushTable"]["flushed_sequence_ids"], 0);
    EXPECT_LT(seen["CompactTable"]["store_files_after"], seen["CompactTable"]["store_files_before"]);
    EXPECT_EQ(seen["SplitRegion"]["regions_after"].size(), 5);
    EXPECT_EQ(seen["MergeRegions"]["regions_after"].size(), 4);
    EXPECT_EQ(seen["SnapshotTable"]["snapshots"].size(), 1);
    EXPECT_THAT(seen["AddColumnFamily"]["families"], ElementsAre("d", "extra"));
    EXPECT_EQ(seen["ChangeEncoding"]["DATA_BLOCK_ENCODING"]["after"], "PREFIX");
    EXPECT_EQ(seen["ChangeCompression"]["COMPRESSION"]["after"], "GZ");
    EXPECT_EQ(seen["ChangeBloomFilter"]["BLOOMFILTER"]["after"], "ROWCOL");
    EXPECT_EQ(seen["ChangeVersions"]["VERSIONS"]["after"], "2");
}

TEST_F(HadoopLab, OneRegionOutOfServiceFailsAndSoDoesSkippingTheLog) {
    const FinishedRun run = run_file("hbase-skip-wal.xml");
    ASSERT_THAT(outcomes(), ElementsAre("outage", "lost-write")) << run;
    EXPECT_THAT(tasks[0]["findings"][0]["message"].get<std::string>(),
                HasSubstr("the region that holds rows"));
    EXPECT_EQ(tasks[0]["figures"]["lost_writes"], 0);
    std::set<std::string> down;
    for (const Json& outage : tasks[0]["figures"]["outages"]) {
        if (outage["operation"] == "write" && outage["duration_ms"] > 10'000) {
            down.insert(outage["shard"].get<std::string>());
        }
    }
    EXPECT_THAT(down, ElementsAre("the region that holds rows 2-*", "the region that holds rows 3-*"));
}

}  // namespace
}  // namespace failover
