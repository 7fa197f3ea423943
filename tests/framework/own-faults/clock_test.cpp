#include <fcntl.h>
#include <unistd.h>

#include <failover/campaign/clock_watch.hpp>
#include <machine-failover/clock-shim/clock_file.hpp>

#include "troubled.hpp"

namespace failover {
namespace {

// Only the controller's processes see the clock that this sets.
class TroubledClock : public Troubled {
protected:
    TroubledClock() {
        set_offset(0ms);
        environment = {{"LD_PRELOAD", built_program("../lib/failover/libfailover-clock.so")},
                       {clock_file_variable, dir / "clock"}};
    }

    void set_offset(Duration offset) const {
        const ClockFile content{.offset_ms = offset.count()};
        ASSERT_EQ(write(open_file(dir / "clock", O_WRONLY | O_CREAT).get(), &content, sizeof content),
                  sizeof content);
    }

    // The second of three tasks has the jump in the middle of its fault.
    void expect_jump_to_be_told(Duration offset, const std::string& message) {
        const std::int64_t began = epoch_ms();
        start("<action type='PauseProcess' duration='1s'/>" + property("rounds", "3") +
              property("client.timeout", "5s") + property("duration", "10m") + property("deadline", "20m"));
        await_events("fault_applied", 2);
        set_offset(offset);
        expect_ending("inconclusive", message);

        std::int64_t last = began;
        for (const Json& task : events("task_finished")) {
            EXPECT_EQ(task["verdict"], "pass");
            EXPECT_GT(task["task"], last);
            last = task["task"];
        }
        EXPECT_LT(last, epoch_ms());
        ASSERT_EQ(events("task_finished").size(), 3U);
        const Json outage = events("task_finished")[1]["figures"]["longest_outage_ms"];
        EXPECT_GE(outage, 900);
        EXPECT_LT(outage, epoch_ms() - began);
    }
};

TEST_F(TroubledClock, JumpsForward) {
    expect_jump_to_be_told(1000 * 24h, "the controller's clock jumped forward by 1000d");
}

TEST_F(TroubledClock, JumpsBack) {
    expect_jump_to_be_told(-1h, "the controller's clock jumped back by 1h");
}

TEST_F(TroubledClock, JumpsBackAndLeavesRepeatsInOrder) {
    start(property("rounds", "1"));
    ASSERT_EQ(campaign->wait(120s), 0) << said();
    const fs::path recorded = fs::canonical(latest);
    const std::string task = to_text(events("task_finished").at(0)["task"]);
    campaign = &fleet.launch("campaign", {.argv = {built_program("failover"), "replay", recorded, "--task",
                                                   task, "--times", "3", "--yes", "--out", dir / "again"},
                                          .environment = environment});
    await([&] { return !records_in(dir / "again/events.jsonl", "task_planned").empty(); });
    set_offset(-1h);
    ASSERT_TRUE(campaign->wait(120s));
    const std::vector<Json> planned = records_in(dir / "again/tasks.jsonl", "planned");
    ASSERT_EQ(planned.size(), 3U) << said();
    EXPECT_LT(planned[0]["timestamp"], planned[1]["timestamp"]);
    EXPECT_LT(planned[1]["timestamp"], planned[2]["timestamp"]);
}

TEST_F(TroubledClock, StandsStillWithTheController) {
    start(long_pause + property("action.lease", "3s") + property("budget.outage", "2s"));
    await_events("fault_applied", 2);
    const Processes controller = process_tree(identify_process(campaign->pid()).value());
    for (const ProcessId& process : controller) {
        send_signal(process, SIGSTOP);
    }
    const Instant stopped = Clock::now();
    await([&] { return !redis_is_paused() && since(stopped) > 3100ms; });
    for (const ProcessId& process : controller) {
        send_signal(process, SIGCONT);
    }
    expect_ending("inconclusive", "the controller stood still for");
}

// No process can be shown a suspended machine, since the kernel alone moves the time since boot.
TEST(ClockWatch, TellsASuspendedMachineFromAJumpAndIgnoresALeapSecond) {
    EXPECT_EQ(disturbance_between({}, {100ms, 8h + 100ms, 8h + 100ms}, 10s).value().message,
              "the controller's machine was suspended for 8h");
    EXPECT_FALSE(disturbance_between({}, {100ms, 100ms, -900ms}, 10s));
    EXPECT_FALSE(disturbance_between({}, {9s, 9s, 9s}, 10s));
}

// The clock is moved to the end of the hours, to spare the wait.
TEST_F(TroubledClock, TheEndOfTheHoursCancelsASlowInjection) {
    const Duration time_of_day = Duration(epoch_ms()) % 24h;
    set_offset(12h - time_of_day);
    start("<action type='Script' inject='touch mark; sleep 600' heal='rm mark' timeout='10m'/>" +
          property("schedule.hours", "09:00-17:00 UTC"));
    await([&] { return fs::exists(mark); });
    set_offset(17h - time_of_day);
    await_events("paused", 1);
    EXPECT_FALSE(fs::exists(mark));
    EXPECT_EQ(events("task_finished").at(1)["cut_short"], true);
    stop();
    expect_ending("inconclusive", "clock jumped forward by 5h");
}

}  // namespace
}  // namespace failover
