// Faults that follow a service's processes, against faults that end those processes.
#include <csignal>
#include <future>

#include <fmt/core.h>

#include "subject_test.hpp"

namespace failover {
namespace {

enum class Order { follower_first, ender_first, at_once };

class Overlap : public SubjectTest {
protected:
    void overlap(const std::string& follower, const std::string& ender, Order order) {
        const std::string follower_id = fmt::format("f{}", ++pairs_);
        const std::string ender_id = fmt::format("e{}", pairs_);
        const auto policy = order == Order::at_once ? std::launch::async : std::launch::deferred;
        auto following = std::async(policy, [&] { inject(follower_id, follower); });
        auto ending = std::async(policy, [&] { inject(ender_id, ender); });
        (order == Order::ender_first ? ending : following).get();
        (order == Order::ender_first ? following : ending).get();
        heal(pairs_ % 2 == 0 ? follower_id : ender_id);
        heal(pairs_ % 2 == 0 ? ender_id : follower_id);
    }

    void expect_nothing_left() {
        EXPECT_THAT(node.agent().list(), IsEmpty());
        // A service may be exiting of the fault as that heals. The campaign then starts it, as this does.
        EXPECT_TRUE(
            wait_for([&] { return node.agent().start_service("db"), ask("create", 1s) == "ok"; }, 20s));
        EXPECT_THAT(read_file(fmt::format("/proc/{}/status", process().pid)), HasSubstr("TracerPid:\t0\n"));
        EXPECT_NEAR(std::stod(ask("time")), static_cast<double>(epoch_ms()) / 1000, 60);
        EXPECT_THAT(agent_processes("helper"), IsEmpty());
    }

private:
    int pairs_ = 0;
};
WITH_CALLERS_RIGHTS(Overlap);

TEST_P(Overlap, EveryOrderIsProvenAndLeavesNothing) {
    start_subject();
    for (const char* follower :
         {"CpuThrottle", "DiskSlow", "ExhaustFileDescriptors", "ClockSkew", "PauseProcess"}) {
        for (const char* ender : {"KillProcess", "RestartProcess", "CrashLoop"}) {
            for (const Order order : {Order::follower_first, Order::ender_first, Order::at_once}) {
                SCOPED_TRACE(fmt::format("{} and {}, order {}", follower, ender, static_cast<int>(order)));
                overlap(follower, ender, order);
                expect_nothing_left();
            }
        }
    }
}

TEST_P(Overlap, AFaultOnAServiceThatStaysDownEndsWithNoContact) {
    start_subject();
    EXPECT_EQ(inject("down", "KillProcess")["contact"], 1);
    for (const char* type : {"CpuThrottle", "DiskError", "ExhaustFileDescriptors", "ClockSkew",
                             "PauseProcess", "StopProcess", "RestartProcess", "CrashLoop"}) {
        Json evidence = inject(type, type);
        evidence.update(heal(type));
        EXPECT_EQ(evidence["contact"], 0) << type;
    }
    EXPECT_FALSE(node.service("db").running);
    heal("down");
    expect_nothing_left();
}

TEST_P(Overlap, AFaultThatBeganWhileTheServiceWasDownFollowsItsNewProcess) {
    start_subject();
    inject("down", "StopProcess");
    inject("throttle", "CpuThrottle", {{"percent", "5"}});
    inject("error", "DiskError");
    inject("skew", "ClockSkew");
    heal("down");
    ASSERT_TRUE(answers());
    EXPECT_TRUE(wait_for([&] { return ask("write") == "EIO"; }, 20s));
    EXPECT_GE(time_to("compute"), 200ms);
    EXPECT_GT(std::stod(ask("time")), static_cast<double>(epoch_ms()) / 1000 + 200);
    for (const char* id : {"throttle", "error", "skew"}) {
        EXPECT_GE(heal(id)["contact"], 1) << id;
    }
}

TEST_P(Overlap, AProbeSeesItsWholeDelayThoughAnotherTracedFaultHeals) {
    start_subject();
    inject("error", "DiskError");
    auto slowing = std::async(std::launch::async, [&] { inject("slow", "DiskSlow", {{"delay", "1500ms"}}); });
    ASSERT_EQ(slowing.wait_for(700ms), std::future_status::timeout);
    heal("error");
}

TEST_P(Overlap, AKillIsNotRefusedForAServiceThatExitedJustAfterADiskFault) {
    start_subject();
    inject("error", "DiskError");
    heal("error");
    send_signal(process(), SIGTERM);
    ASSERT_TRUE(wait_for([&] { return !node.service("db").running; }, 20s));
    EXPECT_THAT(inject("kill", "KillProcess")["already_down_by"], ElementsAre("error"));
    heal("kill");

    // The next run never met the disk fault.
    send_signal(process(), SIGKILL);
    ASSERT_TRUE(wait_for([&] { return !node.service("db").running; }, 20s));
    EXPECT_THAT(refusal("KillProcess"), HasSubstr("not running"));
}

TEST_P(Overlap, AServiceThatDiedByItselfIsNotExcusedByAFaultThatFoundItDead) {
    start_service("exit 1");
    ASSERT_TRUE(wait_for([&] { return !node.service("db").running; }, 20s));
    inject("error", "DiskError");
    EXPECT_THAT(refusal("KillProcess"), HasSubstr("not running"));
}

TEST_P(Overlap, AStartThatFailsOnAFullDiskIsNoFailedHeal) {
    node.start_agent(R"(<property name="volume.dir" value="volume"/><property name="volume.size" value="32m"/>
        <service name="db" dir="volume" pidfile="db.pid">
          <start>head -c 99999 /dev/zero > log$$ || exit 1; echo $$ > ../db.pid; exec sleep 600</start></service>)");
    node.agent().start_service("db");
    inject("down", "KillProcess");
    inject("full", "DiskFull");
    EXPECT_THAT(heal("down")["start_hindered_by"], ElementsAre("full"));
    EXPECT_EQ(inject("pause", "PauseProcess")["contact"], 0);
    EXPECT_EQ(heal("full")["service_exited"], true);
    EXPECT_TRUE(node.service("db").running);
}

TEST_P(Overlap, DiskFaultsWaitForEachOtherAndForPowerLoss) {
    start_subject();
    // Only real root has a disk under the volume.
    for (const char* other : {"DiskFull", "PowerLoss"}) {
        for (const char* type : {"DiskBurn", "DiskSlow"}) {
            if (obstacle(other).empty() && obstacle(type).empty()) {
                SCOPED_TRACE(fmt::format("{} and {}", type, other));
                overlap(type, other, Order::ender_first);
                overlap(type, other, Order::at_once);
                expect_nothing_left();
            }
        }
    }
}

}  // namespace
}  // namespace failover
