// A short part of the storms that `./dev bench trust` runs.
#include "labs.hpp"

namespace failover {
namespace {

TEST(Storm, AHealthyEtcdPassesThreeRandomFaultsATask) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", source_path("tests/trust/storms/etcd.xml"), "-D",
                                           "rounds=6", "-D", "seed=1", "-D", "action.duration=1s"});
    EXPECT_EQ(run.status, 0) << run;
}

}  // namespace
}  // namespace failover
