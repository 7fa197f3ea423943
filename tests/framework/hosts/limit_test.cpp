// The safety limit holds at every instant, also for an action that goes from node to node.
#include "hosts_fixture.hpp"

namespace failover {
namespace {

TEST_F(RealHosts, AKillWaitsWhileARollingRestartHasAnotherNodeDown) {
    const fs::path file = write_campaign(fleet, start_agents() + R"(<task>
        <action type="RollingRestart"/>
        <action type="KillProcess" target="n1" at="200ms" duration="500ms"/>
        <action type="PauseProcess" target="n2" at="400ms" duration="500ms"/></task>)");
    const ProgramRun run = run_failover({"run", file, "--out", fleet.dir() / "run"});
    ASSERT_EQ(run.status, 0) << run;
    for (const std::string& line : split(read_file(fleet.dir() / "run/events.jsonl"), '\n')) {
        const Json members = Json::parse(line).value("members", Json::array());
        EXPECT_LE(
            std::ranges::count(members, false, [](const Json& member) { return member["up"].get<bool>(); }),
            1)
            << line;
    }
}

}  // namespace
}  // namespace failover
