// A fault that follows a real server's processes, while another restarts that server.
#include <fmt/core.h>

#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(OverlappingFaults, AThrottleAndARestartOfOneEtcdMemberPass) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(fmt::format(R"(<include file="{}"/>
        <property name="http.port" value="-1"/>
        <property name="action.provider" value="FileActionProvider"/>
        <property name="rounds" value="1"/>
        <task name="t">
          <action type="CpuThrottle" target="n2" duration="2s"/><action type="RestartProcess" target="n2"/>
        </task>)",
                                         source_path("conf/examples/etcd/cluster.xml").string()));
    EXPECT_EQ(run.status, 0) << run;
}

}  // namespace
}  // namespace failover
