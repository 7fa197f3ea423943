// Against the stand-in for Chronos, which elects through Debian's ZooKeeper.
#include <set>

#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(Chronos, TheExamplePassesWhileTheMasterChanges) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("chronos")});
    ASSERT_EQ(run.status, 0) << run;
    std::set<std::string> masters;
    for (const Json& task : run.journal("finished")) {
        EXPECT_GT(task["figures"]["numbers"], 20);
        EXPECT_GT(task["figures"]["longest_outage_ms"], 500);
        masters.insert(task["actions"][0]["nodes"][0].get<std::string>());
    }
    EXPECT_THAT(masters, ElementsAre("n4", "n5"));
}

TEST(Chronos, AMasterThatOutlivesItsSessionGivesOutOldTimestamps) {
    Workspace workspace;
    const FinishedRun run = workspace.run(
        {"run", example_file("chronos"), "-D", "var.start=chronos-stand-in --no-lease chronos.cfg"});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "went-backwards");
}

TEST(Chronos, AClientThatAsksZooKeeperFollowsTheMaster) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        "<include file=\"" + source_path("conf/examples/chronos/cluster.xml").string() + R"("/>
      <property name="client.routing" value="discover"/>
      <property name="action.provider" value="FileActionProvider"/>
      <property name="rounds" value="1"/>
      <task>
        <action id="zk" type="KillProcess" service="zookeeper" target="n1" until="end"/>
        <action type="StopProcess" target="role:master" after="zk" duration="6s"/>
      </task>)");
    ASSERT_EQ(run.status, 0) << run;
    const Json task = run.journal("finished").at(0);
    const std::string deposed = task["actions"][1]["nodes"][0];
    int from_successor = 0;
    for (const Json& traffic : task["figures"]["during_faults"]) {
        const bool counts =
            traffic["fault"].get<std::string>().starts_with("stopping") && traffic["node"] != deposed;
        from_successor += counts ? traffic["successes"].get<int>() : 0;
    }
    EXPECT_GT(from_successor, 0) << task;
}

}  // namespace
}  // namespace failover
