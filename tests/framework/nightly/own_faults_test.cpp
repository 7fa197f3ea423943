// The framework's own storage fails, or would grow without end.
#include <failover/record/event_files.hpp>
#include <failover/record/event_log.hpp>
#include <failover/run/run_limits.hpp>
#include <failover/store/run_import.hpp>

#include "../report/story.hpp"
#include "fixture.hpp"

namespace failover {
namespace {

TEST_F(Nightly, AStoreThatIsLockedForAWhileHoldsUpNothingAndLosesNothing) {
    Running run(campaign(brief_pause, {"rounds=0"}));
    ASSERT_TRUE(await_events("task_finished", 1));
    Database(runs / store_name).transaction(true, [&] {
        EXPECT_TRUE(run.says("database is locked"));
        EXPECT_TRUE(await_events("fault_ended", events("fault_ended").size() + 2));
    });
    EXPECT_TRUE(run.says("the history has caught up"));
    EXPECT_EQ(run_failover({"stop", latest}).status, 0);
    EXPECT_EQ(tasks_in(runs).size(), events("task_finished").size());
}

TEST_F(Nightly, AStoreThatStaysLockedIsAnErrorAndNeverAPass) {
    Running run(campaign(long_pause, {"store.timeout=500ms"}));
    ASSERT_TRUE(await_events("fault_applied", 1));
    const fs::path first = fs::canonical(latest);
    Database(runs / store_name).transaction(true, [&] {
        EXPECT_EQ(run_failover({"stop", latest}).status, 4);
        EXPECT_EQ(run->wait(60s), 4);
        EXPECT_THAT(result().value("reason", ""), HasSubstr("failover.db: database is locked"));
        EXPECT_EQ(events("fault_ended").at(0)["healed"], true);

        const ProgramRun next = run_failover(campaign(long_pause, {"store.timeout=500ms"}));
        EXPECT_EQ(next.status, 4);
        EXPECT_THAT(next.out, HasSubstr("ERROR: nothing was injected, since the history cannot be written"));
    });
    EXPECT_EQ(run_failover({"report", first}).status, 0);
    EXPECT_EQ(tasks_in(runs).size(), 1U);
    EXPECT_EQ(Store(runs / store_name).feed("")["runs"][0]["result"]["verdict"], "error");
}

TEST_F(Nightly, AFullDiskIsAnErrorThatHealsAndSparesEarlierResults) {
    // The disk is a small tmpfs in a mount namespace of this test's own. It fills while a fault is in force.
    const std::string script = R"(
        runs=$1 failover=$2; shift 2
        mkdir "$runs" && mount -t tmpfs -o size=24m small "$runs" || exit
        "$failover" "$@" -D var.pause=100ms && cp -rL "$runs/latest" before || exit
        earlier=$(readlink -f "$runs/latest")
        "$failover" "$@" -D var.pause=10m -D rounds=0 -D monitor.interval=100ms >said 2>&1 &
        until grep -q pausing said; do sleep 0.05; done
        cat /dev/zero >"$runs/filler"
        wait $!; echo "status $?"
        cp -rL "$runs/latest" broken
        cat /dev/zero >>"$runs/filler"
        "$failover" "$@" -D var.pause=100ms; echo "then $?"
        diff -r before "$earlier" && cp "$runs"/failover.db* .)";
    const Strings arguments =
        campaign(R"(<action type="PauseProcess" target="n1" duration="${var.pause}"/>)");
    const Strings isolated = geteuid() == 0 ? Strings{"unshare", "-m"} : Strings{"unshare", "-rm"};
    const ProgramRun run = run_program(
        {.argv = isolated + Strings{"sh", "-c", script, "sh", runs, built_program("failover")} + arguments,
         .directory = workspace.path()});
    const std::string said = read_file(workspace / "said");
    ASSERT_EQ(run.status, 0) << run << said;
    EXPECT_THAT(run.out, testing::EndsWith("status 4\nthen 4\n"));
    EXPECT_THAT(run.err, HasSubstr("nothing was injected"));
    EXPECT_THAT(said, testing::ContainsRegex("ERROR: .*(is full|No space left)"));
    EXPECT_EQ(Json::parse(read_file(workspace / "broken/result.json"))["verdict"], "error");
    EXPECT_THAT(read_file(workspace / "broken/junit.xml"), HasSubstr("<error"));
    EXPECT_THAT(run_failover({"report", workspace / "broken"}).out, testing::StartsWith("ERROR"));
    EXPECT_EQ(Database(workspace / store_name).query("PRAGMA integrity_check")[0][0], "ok");
    EXPECT_THAT(tasks_in(workspace.path()), Contains(testing::EndsWith(" pass")));
}

TEST_F(Nightly, ARunThatOutgrowsItsLimitHealsAndIsNoPass) {
    const ProgramRun run = run_failover(campaign(long_pause, {"run.max.size=1k"}));
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_EQ(result()["kind"], "run-too-large");
    EXPECT_EQ(events("fault_ended").size(), events("fault_began").size());
}

TEST_F(Nightly, EventsStayUnderTheirCapAndTheRunIsStillRebuiltWhole) {
    Story story;
    for (int number = 1; number <= 400; ++number) {
        story.task(number == 20 ? "fail" : "pass");
    }
    story.finish();
    fs::create_directory(runs);
    write_file(runs / "Failover.xml", "<configuration/>");
    const Config config = Config::from_overrides({"events.max.size=64k"});
    EventLog log(runs / "events.jsonl");
    log.configure(config, config.settings(RunLimits::settings()));
    Store store(workspace / store_name);
    RunImport import(runs, {.id = "long"});
    RunTally whole;
    for (std::size_t index = 0; index < story.events.size(); ++index) {
        const Json& event = story.events[index];
        whole.add(event);
        log.emit(event["event"].get<std::string>(), event);
        if (index % 50 == 0 || event["event"] == "run_finished") {
            import.advance(store, false);
            import.compact(std::numeric_limits<int>::max());
        }
    }
    std::uintmax_t size = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(runs)) {
        size += entry.path().extension() == ".jsonl" ? entry.file_size() : 0;
    }
    EXPECT_LE(size, 64U << 10);
    EXPECT_GT(last_event_part(runs / "events.jsonl"), 30);
    EXPECT_EQ(tasks_in(workspace.path()).size(), 400U);
    ASSERT_EQ(run_failover({"report", runs}).status, 0);
    EXPECT_EQ(Json::parse(read_file(runs / "result.json")), Json(whole.result()));
    EXPECT_THAT(read_file(runs / "junit.xml"), HasSubstr("tests=\"401\""));
    EXPECT_THAT(read_file(runs / "report.html"), HasSubstr(R"("witness":{"lines":["2 writes lost"]}}])"));
}

TEST_F(Nightly, HalfALineIsTakenBackByTheNextWriter) {
    const fs::path file = workspace / "events.jsonl";
    write_file(file, "{\"event\":\"one\"}\n{\"event\":\"tw");
    EventReader reader(file);
    EXPECT_TRUE(reader.next());
    EXPECT_FALSE(reader.next());
    EventLog(file).note("three");
    EXPECT_EQ(reader.next().value().as<event::Note>()->message, "three");
}

}  // namespace
}  // namespace failover
