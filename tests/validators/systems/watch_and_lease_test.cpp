// The workloads watch and lease, and the actions Compact and Defragment, against Debian's etcd.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(EtcdWatch, EveryChangeIsHeardAcrossAKillACompactionAndADefragmentation) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("etcd-watch")});
    ASSERT_EQ(run.status, 0) << run;
    const Json task = run.journal("finished").at(0);
    EXPECT_GT(task["figures"]["events"], task["figures"]["changes"]);
    EXPECT_GT(task["actions"][1]["evidence"]["revision"], 10);
    EXPECT_GT(task["actions"][2]["evidence"].begin()->at("bytes_after"), 0);
}

TEST(EtcdWatch, ADeleteAtTheRevisionOfACompactionIsMissed) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("etcd-watch"), "-D", "var.revision=delete"});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "missed-event");
    const Json revision = run.journal("finished").at(0)["actions"][1]["evidence"]["revision"];
    EXPECT_THAT(run.out,
                testing::ContainsRegex("a watcher missed the delete of .* at revision " + to_text(revision)));
}

TEST(EtcdLease, LeasesOutlastTheLeader) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("etcd-lease")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GT(run.journal("finished").at(0)["figures"]["renewals"], 50);
}

TEST(EtcdLease, AStalledLeaderRevokesLeasesThatAreBeingRenewed) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run({"run", example_file("etcd-lease").replace_filename("stalled-leader.xml")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "lease-ended-early");
}

}  // namespace
}  // namespace failover
