// A real Chronos server exits with status 0 if ZooKeeper has no quorum when it starts. The stand-in waits.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(ChronosStart, ZooKeeperHasAQuorumFirstAndAServerThatExitsIsStartedAgain) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        "<include file='" + source_path("conf/examples/chronos/cluster.xml").string() + "'/>" + R"(
        <property><name>var.start</name><value><![CDATA[bash -c '
          exec 3<>/dev/tcp/n3/2181; echo srvr >&3; grep -q ^Mode: <&3 && echo quorum || echo no quorum
          test -e tried || { touch tried; exit 0; }
          exec chronos-stand-in chronos.cfg']]></value></property>
        <property name="action.provider" value="FileActionProvider"/><property name="rounds" value="1"/>
        <action type="PauseProcess" target="role:backup" duration="100ms"/>)");
    EXPECT_EQ(run.events("fault_applied").size(), 1) << run;
    EXPECT_THAT(read_file(run.dir / "logs/n4/chronos.log"), Not(HasSubstr("no quorum")));
}

}  // namespace
}  // namespace failover
