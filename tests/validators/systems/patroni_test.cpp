// The Patroni examples: a failover that a manager does, seen through HAProxy.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(PatroniExample, LosesNothingInSynchronousMode) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("patroni"), "--label", "build=412"});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.result()["rpo_ms"], 0);
    EXPECT_GT(run.result()["rto_ms"], 5000);
    EXPECT_EQ(run.result()["labels"], Json({{"build", "412"}}));
    EXPECT_EQ(run.result()["by_task"].at("cut off the primary (leader)")["rto_ms"]["count"], 1);
}

TEST(PatroniExample, OtherwiseBreaksItsRpoAndTheLostWritesAreNoUptime) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("patroni-async")});
    ASSERT_EQ(run.status, 1) << run;
    const Json result = run.result();
    EXPECT_EQ(result["kind"], "lost-write");
    EXPECT_THAT(run.out, HasSubstr("an RPO of"));
    EXPECT_GT(result["rto_ms"], result["longest_outage_ms"].get<int>() + result["rpo_ms"].get<int>() / 2);
}

}  // namespace
}  // namespace failover
