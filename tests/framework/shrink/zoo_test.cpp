// The zoo's own store, and faults that are timed to what is seen in it.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

std::string store_with(const std::string& content) {
    return "<include file='" + source_path("tests/zoo/store.xml").string() + "'/>" + content;
}

// The members as they were last seen before the action `id` began.
Json members_before(const FinishedRun& run, const std::string& id) {
    Json members;
    std::istringstream lines(read_file(run.dir / "events.jsonl"));
    for (std::string line; std::getline(lines, line);) {
        const Json event = Json::parse(line);
        if (event["event"] == "fault_began" && event["id"] == id) {
            break;
        }
        members = event.value("members", members);
    }
    return members;
}

std::size_t count_members(const Json& members, const char* field, const Json& value) {
    return std::ranges::count_if(members, [&](const Json& member) { return member[field] == value; });
}

TEST(Sightings, WaitForTheElectionItsEndAndTheReturn) {
    Workspace workspace;
    // Nobody can be elected until the partition heals.
    const FinishedRun run = workspace.run_config(store_with(R"(
      <property name="rounds" value="1"/>
      <property name="client.timeout" value="500ms"/>
      <task>
        <action id="hold" type="Partition" target="role:follower" until="first.end"/>
        <action id="kill" type="KillProcess" target="role:leader" after="hold" duration="4s"/>
        <action id="first" type="NetworkDelay" target="same:hold" after="election:kill" delay="1ms"/>
        <action id="second" type="NetworkLoss" target="same:hold" after="elected:kill" percent="1"/>
        <action id="third" type="ResetConnections" target="same:kill" after="rejoined:kill"/>
      </task>)"));
    ASSERT_EQ(run.status, 0) << run;
    const Json leader = Json::array({"leader"});
    EXPECT_EQ(count_members(members_before(run, "first"), "roles", leader), 0);
    EXPECT_EQ(count_members(members_before(run, "second"), "roles", leader), 1);
    EXPECT_EQ(count_members(members_before(run, "second"), "up", true), 2);
    EXPECT_EQ(count_members(members_before(run, "third"), "up", true), 3);
}

TEST(Zoo, TheHealthyStoreSurvivesExploringWhosePlansReplay) {
    Workspace workspace;
    const FinishedRun run = workspace.run(
        {"run", source_path("tests/zoo/soak.xml"), "-D", "policy=ExploreActionPolicy", "-D", "rounds=6"});
    EXPECT_EQ(run.result()["failed_tasks"], 0) << run;
    EXPECT_GE(run.result()["coverage"]["pairs"]["covered"], 3);
    EXPECT_THAT(run.err, HasSubstr(" of 99 pairs"));
    const Json planned = run.journal("planned").at(4);
    const FinishedRun replay = workspace.run({"replay", run.dir, "--task", to_text(planned["timestamp"])});
    EXPECT_EQ(replay.result()["failed_tasks"], 0) << replay;
    EXPECT_EQ(replay.journal("planned").at(0)["actions"][2]["after"], planned["actions"][2]["after"]);
}

}  // namespace
}  // namespace failover
