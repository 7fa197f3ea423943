// Healthy systems pass. The first test is a short part of the storms that `./dev bench trust` runs.
#include "labs.hpp"

namespace failover {
namespace {

TEST(Storm, AHealthyEtcdPassesThreeRandomFaultsATask) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", source_path("tests/trust/storms/etcd.xml"), "-D",
                                           "rounds=6", "-D", "seed=1", "-D", "action.duration=1s"});
    EXPECT_EQ(run.status, 0) << run;
}

TEST(ForeignReader, ThatCountsAHyperLogLogOnAReplicaIsNoDivergence) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(written_tasks() + set_key("system", "redis") + R"(
        <cluster lab="true"><service name="redis" nodes="n1,n2" port="6379" ordered="true">
          <start>exec redis-server --protected-mode no --enable-debug-command yes --repl-diskless-sync-delay 0</start>
          <start nodes="n2">exec redis-server --protected-mode no --enable-debug-command yes --replicaof n1 6379</start>
        </service></cluster>
        <action type="Script" heal="true" duration="100ms"
                inject="redis-cli -h n1 pfadd visitors a b; sleep 0.5; redis-cli -h n2 pfcount visitors"/>)");
    EXPECT_EQ(run.status, 0) << run;
}

}  // namespace
}  // namespace failover
