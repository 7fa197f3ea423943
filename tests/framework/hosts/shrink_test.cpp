#include <fmt/chrono.h>

#include "hosts_fixture.hpp"

namespace failover {
namespace {

TEST_F(RealHosts, AreResetBeforeEachTrialOfAShrink) {
    // No cluster keeps this budget, so either action will do.
    const fs::path file = write_campaign(fleet, start_agents() + property("budget.outage", "1ms") + R"(
        <task>
          <action id="a" type="PauseProcess" target="role:follower" duration="100ms"/>
          <action type="PauseProcess" target="role:follower" after="a.end" duration="100ms"/>
        </task>)");
    const fs::path failed = fleet.dir() / "failed";
    const fs::path shrunk = fleet.dir() / "shrunk";
    const fs::path resets = fleet.dir() / "resets";
    ASSERT_EQ(run_failover({"run", file, "--out", failed}).status, 1);
    const ProgramRun run =
        run_failover({"shrink", failed, "--yes", "--reset", "echo reset >> " + shell_quote(resets.string()),
                      "--times", "1", "--out", shrunk});
    ASSERT_EQ(run.status, 0) << run;
    const Json record = parse_json(read_file(shrunk / "shrink.json"), "shrink.json");
    EXPECT_EQ(record.at("after").at("actions"), 1);
    EXPECT_EQ(record.at("trials"), split(read_file(resets), '\n').size());

    fs::remove(resets);
    const std::string closed =
        fmt::format("schedule.hours={:%H:%M}-{:%H:%M} UTC", fmt::gmtime(std::time(nullptr) + 7200),
                    fmt::gmtime(std::time(nullptr) + 10800));
    const ProgramRun waiting =
        run_failover({"shrink", failed, "--yes", "--reset", "touch " + shell_quote(resets.string()), "-D",
                      closed, "--budget", "1s", "--out", fleet.dir() / "closed"});
    EXPECT_EQ(waiting.status, 2) << waiting;
    EXPECT_FALSE(fs::exists(resets));
}

}  // namespace
}  // namespace failover
