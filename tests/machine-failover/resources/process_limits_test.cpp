#include <fmt/core.h>
#include <sys/mount.h>

#include "subject_test.hpp"

namespace failover {
namespace {

std::string descriptor_limit_of(pid_t pid) {
    const std::string limits = read_file(fmt::format("/proc/{}/limits", pid));
    return split(limits.substr(limits.find("Max open files")), ' ').at(3);
}

using Resources = SubjectTest;
WITH_ANY_RIGHTS(Resources);

TEST_P(Resources, CpuBurnUsesProcessorTimeUntilHealed) {
    node.start_agent();
    inject("a", "CpuBurn", {{"workers", "1"}});
    const Processes burners = agent_processes("helper");
    const std::int64_t before = usage_of(burners).cpu_user_ms;
    EXPECT_TRUE(wait_for([&] { return usage_of(burners).cpu_user_ms >= before + 100; }, 20s));
    EXPECT_GE(heal("a")["cpu_ms"], 150);
    EXPECT_THAT(agent_processes("helper"), IsEmpty());
}

TEST_P(Resources, MemoryPressureHoldsMemoryUntilItsLeaseEnds) {
    node.start_agent();
    inject("a", "MemoryPressure", {{"size", "40m"}});
    EXPECT_NEAR(usage_of(agent_processes("helper")).resident_bytes, 60 << 20, 20 << 20);
    node.agent().renew("a", 200ms);
    node.kill_agent();
    EXPECT_TRUE(wait_for([] { return agent_processes("helper").empty(); }, 10s));
}

TEST_P(Resources, MemoryPressureRefusesMoreThanIsSpare) {
    // The agent is shown a small machine, so that a broken guard would take little.
    write_file(node.dir / "meminfo", "MemTotal: 102400 kB\nMemAvailable: 40960 kB\n");
    check_errno(mount((node.dir / "meminfo").c_str(), "/proc/meminfo", nullptr, MS_BIND, nullptr), "mount");
    node.start_agent();
    EXPECT_THAT(refusal("MemoryPressure", {{"size", "31m"}}), HasSubstr("30 MiB are spare"));
    umount("/proc/meminfo");
}

TEST_P(Resources, CpuThrottleStretchesWork) {
    start_subject();
    inject("a", "CpuThrottle", {{"percent", "5"}});
    // Unhindered it takes 50 ms. The margin is for a tracer that a busy machine wakes late.
    EXPECT_GE(time_to("compute"), 200ms);
    EXPECT_EQ(heal("a")["threads_traced"], 0);
    EXPECT_TRUE(wait_for([&] { return time_to("compute") < 200ms; }, 20s));
}

TEST_P(Resources, CpuThrottleAndPauseHealInEitherOrder) {
    start_subject();
    inject("throttle", "CpuThrottle", {{"percent", "50"}});
    inject("pause", "PauseProcess");
    EXPECT_EQ(ask("monotonic", 250ms), "no answer");
    heal("throttle");
    EXPECT_EQ(ask("monotonic", 250ms), "no answer");

    inject("again", "CpuThrottle", {{"percent", "5"}});
    EXPECT_EQ(ask("monotonic", 250ms), "no answer");
    heal("pause");
    EXPECT_GE(time_to("compute"), 200ms);
    heal("again");
    EXPECT_TRUE(answers());
}

TEST_P(Resources, APauseStopsEveryThreadThatAThrottleHolds) {
    start_subject("delegating");
    inject("throttle", "CpuThrottle", {{"percent", "5"}});
    for (const char* pause : {"first", "second", "third", "fourth", "fifth"}) {
        inject(pause, "PauseProcess");
        EXPECT_EQ(ask("monotonic", 250ms), "no answer") << pause;
        heal(pause);
        EXPECT_TRUE(answers());
    }
}

TEST_P(Resources, APauseStopsTheOtherThreadsWhileTheFirstWaitsInTheKernel) {
    start_subject("blocked");
    ASSERT_TRUE(wait_for([&] { return process_state(process()) == 'D'; }, 20s));
    inject("pause", "PauseProcess");
    EXPECT_EQ(ask("monotonic", 250ms), "no answer");
    heal("pause");
    EXPECT_TRUE(answers());
}

TEST_P(Resources, ExhaustFileDescriptorsRefusesNewOnesOnly) {
    start_subject();
    const std::string original = descriptor_limit_of(process().pid);
    inject("a", "ExhaustFileDescriptors");
    EXPECT_EQ(ask("open-to-read"), "EMFILE");
    EXPECT_EQ(ask("write"), "ok");
    const pid_t child = std::stoi(ask("leave-child"));
    EXPECT_NE(descriptor_limit_of(child), original);

    heal("a");
    EXPECT_EQ(ask("open-to-read"), "ok");
    EXPECT_EQ(descriptor_limit_of(process().pid), original);
    EXPECT_EQ(descriptor_limit_of(child), original);
}

TEST_P(Resources, TheLastExhaustionToHealRestoresTheLimit) {
    start_subject();
    const pid_t pid = process().pid;
    const std::string original = descriptor_limit_of(pid);
    inject("a", "ExhaustFileDescriptors", {{"spare", "1"}});
    EXPECT_EQ(ask("open-to-read"), "ok");
    inject("b", "ExhaustFileDescriptors");
    heal("a");
    EXPECT_EQ(ask("open-to-read"), "EMFILE");
    node.agent().renew("b", 200ms);
    node.kill_agent();
    EXPECT_TRUE(wait_for([&] { return ask("open-to-read") == "ok"; }, 20s));
    EXPECT_EQ(descriptor_limit_of(pid), original);
}

}  // namespace
}  // namespace failover
