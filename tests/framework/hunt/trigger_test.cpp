// on.file, the moments around it, and faults on chosen files, in a lab.
#include <machine-failover/protocol/file_pattern.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

// Beside a Redis, a service that makes two files in a row, and says at each start which of them it finds.
std::string lab_with_writer(const std::string& task) {
    std::string lab = single_redis_lab();
    return lab.insert(lab.find("</cluster>"), R"(
      <service name="writer" nodes="n1">
        <start><![CDATA[
          mkdir -p deep/7; echo found: $(ls deep/7); rm -f deep/7/*
          while sleep 0.05; do : > deep/7/first; : > deep/7/second; rm deep/7/first deep/7/second; done
        ]]></start>
      </service>)") +
           task;
}

Json action_of(const FinishedRun& run, std::size_t index) {
    return run.journal("finished").at(0)["actions"].at(index);
}

TEST(FilePattern, MatchesTheEndOfAPathByWholeNames) {
    for (const char* const pattern :
         {"db.tmp*", "member/snap/db.tmp*", "**/snap/db.tmp.1", "./data", "snap/", "*"}) {
        EXPECT_TRUE(matches_file(pattern, "data/member/snap/db.tmp.1")) << pattern;
    }
    for (const char* const pattern : {"db.tmp", "b.tmp*", "wal", "member/db.tmp*"}) {
        EXPECT_FALSE(matches_file(pattern, "data/member/snap/db.tmp.1")) << pattern;
    }
}

TEST(FilePattern, CanNameADirectoryAlone) {
    EXPECT_TRUE(matches_file("snap/.", "data/snap"));
    EXPECT_FALSE(matches_file("snap/.", "data/snap/db"));
}

TEST(FilePattern, FoldsNumbersAndStillMatchesTheFile) {
    const std::map<std::string, std::string> patterns{{"wal/0000000000000001-00a0.wal", "wal/*-*.wal"},
                                                      {"version-2/log.1a", "version-*/log.*"},
                                                      {"ib_logfile0", "ib_logfile*"},
                                                      {"tmp.xK3pQz", "tmp.*"},
                                                      {"a [b]${c}*", "a??b???c??"},
                                                      {".", "."}};
    for (const auto& [file, pattern] : patterns) {
        EXPECT_EQ(pattern_of_file(file), pattern);
        EXPECT_TRUE(matches_file(pattern, file)) << file;
    }
}

TEST(FileTrigger, KillsAtThatVeryCallAndOthersFollowTheFiring) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_with_writer(R"(
      <task>
        <action id="a" type="KillProcess" service="writer" on.file="first" on.calls="create" on.count="20" duration="50ms"/>
        <action id="b" type="KillProcess" after="a" duration="50ms"/>
        <action id="c" type="Wait" after="armed:a" duration="0"/>
        <action type="Wait" after="has-role:b" duration="0"/>
      </task>)"));
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_THAT(read_file(run.dir / "logs/n1/writer.log"), HasSubstr("found: first\n"));
    EXPECT_EQ(action_of(run, 0)["evidence"]["firing"],
              (Json{{"call", "create"}, {"file", "deep/7/first"}, {"count", 20}, {"node", "n1"}}));
    // Twenty turns of the loop lie between the arming and the firing.
    const std::int64_t armed = action_of(run, 2)["began"];
    EXPECT_GE(action_of(run, 0)["began"], armed + 500);
    EXPECT_GE(action_of(run, 1)["began"], armed + 500);
    EXPECT_GE(action_of(run, 3)["began"], action_of(run, 1)["ended"]);
}

// A hunt confirms a failure by running the file that its trial has saved.
TEST(FileTrigger, ARunsSavedFileKeepsThePatternsOfItsActions) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + R"(<task>
      <action type="PauseProcess" on.file="*.aof" on.calls="sync" duration="100ms"/>
      <action type="WatchFiles" file="appendonlydir/*" at="500ms" duration="500ms"/></task>)");
    ASSERT_EQ(run.status, 0) << run;
    const FinishedRun again = workspace.run({"run", run.dir / "Failover.xml"});
    EXPECT_EQ(again.status, 0) << again;
    EXPECT_THAT(read_file(again.dir / "Failover.xml"), HasSubstr(R"( file="appendonlydir/*")"));
}

TEST(FileTrigger, APauseEndsWithNothingLeftStopped) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + R"(
      <task><action type="PauseProcess" on.file="*.aof" on.calls="sync" duration="1s"/></task>)");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(run.result()["longest_outage_ms"], 900);
    EXPECT_EQ(action_of(run, 0)["heal_evidence"]["watch"]["nodes"]["n1"]["threads_traced"], 0);
}

TEST(FileTrigger, OneThatNeverFiresIsNoPass) {
    for (const char* const idle : {"inconclusive", "allow"}) {
        Workspace workspace;
        const FinishedRun run = workspace.run_config(single_redis_lab() + R"(
          <task>
            <action type="PauseProcess" after="a"/>
            <action id="a" type="KillProcess" on.file="absent" on.wait="300ms" idle=")" +
                                                     idle + R"("/>
          </task>)");
        EXPECT_EQ(run.status, 2) << run;
        EXPECT_EQ(run.result()["kind"], "no-contact");
        EXPECT_EQ(action_of(run, 1)["contact"], 0);
        EXPECT_THAT(run.events("fault_began"), IsEmpty());
    }
}

TEST(FileTrigger, AnActionThatOnlyObservesDoesNotMakeUpForIt) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + R"(
      <task>
        <action type="WatchFiles" duration="500ms"/>
        <action type="Wait" duration="0"/>
        <action type="KillProcess" on.file="absent" on.wait="300ms" idle="allow"/>
      </task>)");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("no fault of the task met anything: KillProcess"));
}

TEST(FileTrigger, TellsATruncationFromAWrite) {
    Workspace workspace;
    std::string lab = single_redis_lab();
    lab.insert(lab.find("</cluster>"), R"(
      <service name="writer" nodes="n1">
        <start>echo found: "[$(cat state)]"; while sleep 0.05; do echo whole > state; done</start>
      </service>)");
    const FinishedRun run = workspace.run_config(
        lab +
        R"(<action type="KillProcess" service="writer" on.file="state" on.calls="truncate" duration="50ms"/>)");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(action_of(run, 0)["evidence"]["firing"]["call"], "truncate");
    EXPECT_THAT(read_file(run.dir / "logs/n1/writer.log"), Not(HasSubstr("[whole]")));
}

TEST(FileTrigger, MistakesAreRefusedBeforeAnyLab) {
    const std::map<std::string, std::string> mistakes{
        {R"(type="KillProcess" on.count="2")", "on.count needs on.file"},
        {R"(type="KillProcess" on.file="/etc/x")", "inside the service's dir"},
        {R"(type="DiskSlow" file="../x")", "inside the service's dir"},
        {R"(type="StopProcess" on.file="x")", "on.file"},
        {R"(type="WatchFiles" stop.at="1")", "stop.at"}};
    for (const auto& [attributes, message] : mistakes) {
        const Workspace workspace;
        const ProgramRun run = run_failover(
            {"validate", workspace.configure(single_redis_lab() + "<action " + attributes + "/>")});
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(message));
    }
}

TEST(ChosenFiles, AStallHoldsOnlyThoseAndEndsWithItsFault) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + R"(
      <task>
        <action id="a" type="DiskSlow" delay="1m" file="other" duration="300ms" idle="allow"/>
        <action type="DiskSlow" after="a.end" delay="1m" file="*.aof" duration="1500ms"/>
      </task>)");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(action_of(run, 0)["contact"], 0);
    EXPECT_GE(run.result()["longest_outage_ms"], 1400);
    EXPECT_LT(run.result()["longest_outage_ms"], 30'000);
}

TEST(ChosenFiles, AWatchFoldsCallsIntoPoints) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        lab_with_writer(R"(<action type="WatchFiles" service="writer" file="second" duration="1s"/>)"));
    ASSERT_EQ(run.status, 0) << run;
    const Json points = action_of(run, 0)["heal_evidence"]["nodes"]["n1"]["points"];
    ASSERT_EQ(points.size(), 2) << points;
    EXPECT_EQ(points[0]["call"], "create");
    EXPECT_EQ(points[1]["call"], "remove");
    EXPECT_EQ(points[1]["file"], "deep/*/second");
}

}  // namespace
}  // namespace failover
