#include <csignal>

#include <failover/base/proc.hpp>
#include <failover/record/run_card.hpp>

#include "fixture.hpp"

namespace failover {
namespace {

TEST_F(Nightly, StartStatusAndStop) {
    EXPECT_EQ(run_failover({"status"}).status, 3);
    EXPECT_THAT(run_failover(campaign(long_pause, {"polcy=x"}, "start")).err,
                HasSubstr("did you mean 'policy'"));
    const Strings start = campaign(long_pause, {"rounds=0"}, "start");
    ASSERT_EQ(run_failover(start).status, 0);
    EXPECT_TRUE(await_events("fault_applied", 1));
    EXPECT_THAT(run_failover(start).err, HasSubstr("is running already"));
    const ProgramRun status = run_failover({"status"});
    EXPECT_EQ(status.status, 0);
    EXPECT_THAT(status.out, HasSubstr("faults   pausing redis on n1"));

    const ProgramRun stop = run_failover({"stop"});
    EXPECT_EQ(stop.status, 0) << stop;
    EXPECT_THAT(stop.out, HasSubstr("PASS: 1 task passed"));
    EXPECT_EQ(result()["interrupted"], false);
    EXPECT_EQ(events("fault_ended").at(0)["healed"], true);
    EXPECT_THAT(read_file(latest / "failover.log"), HasSubstr("PASS: 1 task passed"));
    const ProgramRun ended = run_failover({"status", start[1], "--json"});
    EXPECT_EQ(ended.status, 3);
    EXPECT_EQ(Json::parse(ended.out)[0]["result"], result());
}

TEST_F(Nightly, StopTellsTheFailureOfACampaignThatHasEndedAlready) {
    ASSERT_EQ(run_failover(campaign(data_loss, {}, "start")).status, 0);
    EXPECT_TRUE(wait_for([&] { return !is_live(latest); }, 120s));
    EXPECT_EQ(run_failover({"stop"}).status, 1);
}

TEST_F(Nightly, TheDeadlineHealsAndJudges) {
    const ProgramRun run = run_failover(campaign(long_pause, {"rounds=0", "deadline=24s"}));
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_EQ(result()["tasks"], 1);
}

TEST_F(Nightly, TheDeadlineEndsACampaignThatHangs) {
    Running run(campaign(long_pause, {"deadline=8s"}));
    // The worker, the lab's first process and the campaign, at least.
    Processes lab;
    ASSERT_TRUE(
        wait_for([&] { return (lab = descendants_of(*identify_process(run->pid()))).size() >= 3; }, 60s));
    for (const ProcessId& process : lab) {
        send_signal(process, SIGSTOP);
    }
    EXPECT_EQ(run->wait(60s), 4) << run.said();
    EXPECT_THAT(result().value("reason", ""), HasSubstr("killed at its deadline"));
    EXPECT_TRUE(wait_for([&] { return std::ranges::none_of(lab, is_alive); }, 60s));
}

TEST_F(Nightly, OnlyOldRunDirectoriesAreRemoved) {
    for (const char* const name : {"old", "running", "recent", "notes"}) {
        fs::create_directories(runs / name);
        write_file(runs / name / (name[0] == 'n' ? "mine.txt" : "run.json"), "");
        fs::last_write_time(runs / name,
                            fs::file_time_type::clock::now() - (name == std::string("recent") ? 1h : 72h));
    }
    const Descriptor live = hold_run(runs / "running");
    EXPECT_EQ(run_failover(campaign(brief_pause, {"output.retention=2d"})).status, 0);
    EXPECT_FALSE(fs::exists(runs / "old"));
    EXPECT_TRUE(fs::exists(runs / "running") && fs::exists(runs / "recent") && fs::exists(runs / "notes"));
}

TEST_F(Nightly, SystemdAcceptsTheUnits) {
    for (const std::string unit :
         {"failover-campaign.service", "failover-campaign.timer", "failover-serve.service"}) {
        std::string text = read_file(source_path("conf") / unit);
        const std::string installed = "/usr/local/bin/failover";
        for (std::size_t at = 0; (at = text.find(installed)) != std::string::npos;) {
            text.replace(at, installed.size(), built_program("failover"));
        }
        write_file(workspace / unit, text);
        const CommandResult verified =
            run_command({.argv = {"systemd-analyze", "verify", "--man=no", workspace / unit}}, 60s);
        EXPECT_TRUE(verified.ok()) << verified.describe();
        EXPECT_THAT(verified.output, Not(HasSubstr(unit)));
    }
}

}  // namespace
}  // namespace failover
