// Whole runs against one real Redis: verdicts, records, replay, and every way of ending.
#include <array>
#include <csignal>
#include <fstream>

#include <failover/base/parallel.hpp>
#include <failover/base/privileges.hpp>
#include <failover/base/random.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

const std::string pause_then_kill = R"(<task name="crash">
    <action id="a" type="PauseProcess" service="redis" target="n1" duration="300ms"/>
    <action type="KillProcess" service="redis" target="same:a" after="a.end" at="100ms" duration="100ms"/></task>)";

// The processes whose environment holds `mark`.
int processes_marked(const std::string& mark) {
    int count = 0;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
        std::ifstream environment(process / "environ");
        for (std::string entry; std::getline(environment, entry, '\0');) {
            count += entry.ends_with(mark) ? 1 : 0;
        }
    }
    return count;
}

// A campaign in the middle of a fault that would last an hour.
class PausedCampaign : public testing::Test {
protected:
    void SetUp() override {
        const fs::path file =
            workspace.configure(single_redis_lab() + "<action type='PauseProcess' duration='1h'/>");
        controller.emplace(Command{.argv = {built_program("failover"), "run", file, "--out", run.dir},
                                   .environment = {{"MARK", mark}}});
        ASSERT_TRUE(wait_for([&] { return !run.events("fault_applied").empty(); }, 60s));
    }

    void expect_healed_and_recorded(int signal) {
        controller->signal(signal);
        EXPECT_EQ(controller->wait(30s), 128 + signal);
        EXPECT_EQ(run.result()["interrupted"], true);
        EXPECT_EQ(run.result()["verdict"], "inconclusive");
        EXPECT_EQ(run.journal("finished").at(0)["actions"][0]["healed"], true);
        EXPECT_EQ(processes_marked(mark), 0);
    }

    Workspace workspace;
    FinishedRun run{.dir = workspace / "run"};
    std::string mark = random_token();
    std::optional<Subprocess> controller;
};

TEST_F(PausedCampaign, CtrlCHealsAndKeepsTheResults) {
    expect_healed_and_recorded(SIGINT);
}

TEST_F(PausedCampaign, SoDoesSigterm) {
    expect_healed_and_recorded(SIGTERM);
}

TEST_F(PausedCampaign, SoDoesAClosedTerminal) {
    expect_healed_and_recorded(SIGHUP);
}

TEST_F(PausedCampaign, SigkillLeavesNothingBehind) {
    EXPECT_GE(processes_marked(mark), 5);
    controller->signal(SIGKILL);
    EXPECT_TRUE(wait_for([&] { return processes_marked(mark) == 0; }, 10s));
    EXPECT_THAT(read_file("/proc/self/mounts"), Not(HasSubstr("/run/failover")));
    EXPECT_EQ(run.journal("injecting").size(), 1);
}

TEST(Runs, ADurableRedisPassesAndEveryStepIsRecorded) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(single_redis_lab() + pause_then_kill);
    ASSERT_EQ(run.status, 0) << run;
    const Json result = run.result();
    EXPECT_EQ(result["format"], 1);
    EXPECT_GE(result["acknowledged_writes"], 10);
    EXPECT_GE(result["longest_outage_ms"], 300);
    EXPECT_TRUE(result["failed_task"].is_null());
    EXPECT_EQ(run.journal("planned").at(0)["actions"].size(), 2);
    EXPECT_THAT(run.journal("injecting").at(0)["roles"], ElementsAre("leader"));
    const Json kill = run.journal("finished").at(0)["actions"][1];
    EXPECT_EQ(kill["proven"], true);
    EXPECT_THAT(kill["evidence"], Not(IsEmpty()));
    EXPECT_THAT(read_file(run.dir / "logs/n1/redis.log"), HasSubstr("DB loaded from append only file"));
    EXPECT_THAT(run.err, testing::AllOf(HasSubstr("pausing redis on n1 (leader)"), Not(HasSubstr("\x1b"))));
}

TEST(Runs, AVolatileRedisLosesWritesAndAMovedRunReplaysThat) {
    setenv("FAILOVER_TEST_SECRET", "hunter2", 1);
    Workspace workspace;
    std::string config = single_redis_lab() + pause_then_kill +
                         "<property name='client.password' value='${env.FAILOVER_TEST_SECRET}'/>";
    config.insert(config.find("appendfsync"),
                  "requirepass ${env.FAILOVER_TEST_SECRET}\ninclude \"${conf.dir}/extra.conf\"\n");
    write_file(workspace / "extra.conf", "loglevel notice\n");
    const FinishedRun run = workspace.run({"run", workspace.configure(config), "-D", "var.appendonly=no"});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.out,
                testing::ContainsRegex("FAIL: [0-9]+ of [0-9]+ acknowledged writes lost after pausing"));
    EXPECT_THAT(run.out, HasSubstr("replay " + run.dir.string()));
    EXPECT_EQ(run_command({.argv = {"grep", "-r", "hunter2", run.dir}}, 30s).status, 1);

    const fs::path moved = workspace / "moved ünd renamed";
    fs::rename(run.dir, moved);
    fs::remove(workspace / "extra.conf");
    const FinishedRun replay = workspace.run({"replay", moved, "--times", "2"});
    EXPECT_EQ(replay.status, 1) << replay;
    EXPECT_THAT(replay.out, HasSubstr("2 of 2 times"));
    const FinishedRun fixed =
        workspace.run({"replay", moved, "--config", workspace.configure(single_redis_lab())});
    EXPECT_EQ(fixed.status, 0) << fixed;
}

TEST(Runs, AKillDuringAPauseReplaysThoughNobodyLeadsThen) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(single_redis_lab() + R"(<property name="var.appendonly" value="no"/><task>
        <action id="a" type="PauseProcess" target="n1" until="b"/>
        <action id="b" type="KillProcess" target="n1" after="a" at="200ms" duration="100ms"/></task>)");
    ASSERT_EQ(run.status, 1) << run;
    const FinishedRun replay = workspace.run({"replay", run.dir});
    EXPECT_EQ(replay.status, 1) << replay;
}

TEST(Runs, GoOnWhenTheProgramHasBeenReplaced) {
    const Workspace workspace;
    const std::string upgrade = R"(cp "$0" "$1" .; exec 3<failover; cp "$0" new; mv new failover
        exec /dev/fd/3 run "$2" -D rounds=1 --out run)";
    const ProgramRun run = run_program(
        {.argv = {"bash", "-ec", upgrade, built_program("failover"), built_program("machine-failover"),
                  workspace.configure(single_redis_lab() + pause_then_kill)},
         .directory = workspace.path()});
    EXPECT_EQ(run.status, 0) << run;
}

TEST(Runs, ProcessFaultsDrawnTogetherDoNotSpoilEachOther) {
    const FinishedRun run =
        Workspace().run_config(single_redis_lab() + R"(<property name="action.duration" value="100ms"/><task>
        <action type="KillProcess"/><action type="PauseProcess"/><action type="StopProcess"/><action type="RestartProcess"/></task>)");
    EXPECT_EQ(run.status, 0) << run;
}

TEST(Runs, TwoDryRunsWithOneSeedPlanTheSameAndInjectNothing) {
    Workspace workspace;
    const auto plans = [&] {
        const FinishedRun run =
            workspace.run({"run", example_file("etcd"), "--dry-run", "-D", "seed=3", "-D", "rounds=20"});
        EXPECT_EQ(run.status, 0) << run;
        EXPECT_THAT(run.out, HasSubstr("on role:leader"));
        EXPECT_THAT(run.journal("injecting"), IsEmpty());
        std::vector<Json> planned = run.journal("planned");
        std::ranges::for_each(planned, [](Json& plan) { plan.erase("timestamp"); });
        return planned;
    };
    const std::vector<Json> first = plans();
    EXPECT_EQ(first.size(), 20);
    EXPECT_EQ(plans(), first);
}

TEST(Runs, ADryRunPlansAFaultOnAServicesData) {
    Workspace workspace;
    const fs::path file = workspace.configure(single_redis_lab() + R"(<action type="WipeData"/>)");
    const FinishedRun run = workspace.run({"run", file, "--dry-run"});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("WipeData of redis"));
}

TEST(Runs, SeveralLabsRunAtOnce) {
    std::array<Workspace, 3> workspaces;
    const auto runs = map_in_parallel(
        workspaces, [](Workspace& each) { return each.run_config(single_redis_lab() + pause_then_kill); });
    for (const FinishedRun& run : runs) {
        EXPECT_EQ(run.status, 0) << run;
    }
}

// The programs are copied, since an ordinary user may not be able to reach the build.
ProgramRun run_as_ordinary_user(const Workspace& workspace, const std::string& preamble) {
    fs::copy(built_program(""), workspace / "bin");
    workspace.configure(single_redis_lab() + pause_then_kill);
    give_to_unprivileged(workspace.path());
    Strings argv{"sh", "-c", preamble + " bin/failover run Failover.xml"};
    if (is_real_root()) {
        argv.insert(argv.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    }
    return run_program({.argv = argv, .directory = workspace.path()});
}

TEST(Runs, AnOrdinaryUserGetsALabToo) {
    const Workspace workspace;
    const ProgramRun run = run_as_ordinary_user(workspace, "");
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_TRUE(fs::exists(workspace / "runs/latest/result.json"));
}

TEST(Runs, WhereUserNamespacesAreForbiddenTheMessageSaysWhatToChange) {
    // A user that its own namespace does not map may not make another.
    const ProgramRun run = run_as_ordinary_user(Workspace(), "unshare --user");
    EXPECT_EQ(run.status, 3) << run;
    EXPECT_THAT(run.err, HasSubstr("user.max_user_namespaces"));
}

TEST(Runs, ATerminalGetsAStatusLine) {
    const Workspace workspace;
    const std::string command = shell_quote(built_program("failover").string()) + " run " +
                                workspace.configure(single_redis_lab() + pause_then_kill).string();
    const ProgramRun run =
        run_program({.argv = {"script", "-qec", command, "/dev/null"}, .environment = {{"TERM", "xterm"}}});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("task 1/1 | pausing redis on n1 (leader) | redis: n1"));
}

}  // namespace
}  // namespace failover
