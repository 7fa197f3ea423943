#include <failover/campaign/campaign.hpp>

#include "rig.hpp"

namespace failover {
namespace {

const std::string one_toy = "<action type='Toy' tag='a' target='n1'/>";

Judgement verdict_of(Verdict verdict) {
    return {{{verdict, "planted", "a planted finding"}}};
}

TEST(Loop, RunsItsRoundsAndPasses) {
    Rig rig;
    const Json result = rig.run(one_toy, {"rounds=2"});
    EXPECT_EQ(result["verdict"], "pass");
    EXPECT_EQ(result["tasks"], 2);
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a", "+a@n1", "-a"));
}

TEST(Loop, RefusesAnUnhealthyCluster) {
    Rig rig;
    rig.problem = [] { return "n3 is behind"; };
    const Json result = rig.run(one_toy, {"start.timeout=50ms"});
    EXPECT_EQ(result["verdict"], "inconclusive");
    EXPECT_THAT(result["reason"], HasSubstr("n3 is behind"));
    EXPECT_THAT(rig.steps(), IsEmpty());
}

TEST(Loop, NeverInjectsBeforeTheLastRecoveryHasConverged) {
    Rig rig;
    rig.problem = [&] { return rig.steps().empty() ? "" : "n1 is gone"; };
    const Json result = rig.run(one_toy, {"rounds=3", "on.failure=continue", "recovery.timeout=50ms"});
    EXPECT_EQ(result["kind"], "never-recovered");
    EXPECT_THAT(result["witness"]["lines"], ElementsAre("n1 is gone"));
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a"));
}

TEST(Loop, StopsAtAFailureUnlessToldToContinue) {
    Rig rig;
    rig.judge = [](const Timeline&) { return verdict_of(Verdict::fail); };
    const Json stopped = rig.run(one_toy, {"rounds=3"});
    EXPECT_EQ(stopped["tasks"], 1);
    EXPECT_EQ(stopped["reason"], "a planted finding after toying with n1 (follower)");
    EXPECT_EQ(stopped["failed_task"], read_journal(rig.journal()).at(0).task.timestamp);
    EXPECT_EQ(rig.run(one_toy, {"rounds=3", "on.failure=continue"})["failed_tasks"], 3);
}

TEST(Loop, ToleratesInconclusiveTasksUpToATenth) {
    Rig rig;
    int task = 0;
    rig.judge = [&](const Timeline&) {
        return ++task == 2 ? verdict_of(Verdict::inconclusive) : Judgement();
    };
    EXPECT_EQ(rig.run(one_toy, {"rounds=10"})["verdict"], "pass");
    task = 0;
    EXPECT_EQ(rig.run(one_toy, {"rounds=9"})["verdict"], "inconclusive");
}

TEST(Loop, CannotPassWithNothingToJudgeWith) {
    const Json result =
        Rig().run(one_toy, {"cluster.checker=NullClusterChecker", "data.validator=NullDataValidator"});
    EXPECT_EQ(result["verdict"], "inconclusive");
    EXPECT_EQ(result["kind"], "nothing-to-judge-with");
}

TEST(Loop, AFaultThatIsNotProvenIsHealedAndInconclusive) {
    for (const std::string step : {"inject", "hold", "lapse"}) {
        Rig rig;
        const Json result = rig.run("<task><action id='a' type='Toy' tag='a' target='n1' breaks='" + step +
                                    "'/><action type='Toy' tag='b' after='a.end'/></task>");
        EXPECT_EQ(result["kind"], "unproven-fault");
        EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a"));
    }
}

TEST(Loop, AFailedHealOutranksAViolationAndKeepsIt) {
    Rig rig;
    rig.judge = [](const Timeline&) { return verdict_of(Verdict::fail); };
    const Json result = rig.run("<action type='Toy' breaks='heal'/>", {"rounds=2", "on.failure=continue"});
    EXPECT_EQ(result["verdict"], "error");
    EXPECT_EQ(result["tasks"], 1);
    EXPECT_THAT(result["violation"], HasSubstr("a planted finding"));
}

TEST(Loop, AFailedHealIsNotBlamedOnTheCluster) {
    Rig rig;
    rig.problem = [&] { return rig.steps().empty() ? "" : "n1 is gone"; };
    const Json result =
        rig.run("<action type='Toy' breaks='heal'/>", {"action.lease=3s", "recovery.timeout=1h"});
    EXPECT_EQ(result["kind"], "not-healed");
    EXPECT_FALSE(result.contains("violation"));
}

TEST(Loop, AnAbortHealsAtOnceAndIsNoPass) {
    Rig rig;
    rig.on_fault = [](Campaign& campaign) { campaign.abort(); };
    EXPECT_EQ(rig.run(one_toy, {"action.duration=1h"})["verdict"], "inconclusive");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a"));
}

TEST(Loop, TheDeadlineHealsEarlyAndStillJudges) {
    Rig rig;
    const Json result = rig.run(one_toy, {"action.duration=1h", "duration=2s", "rounds=0"});
    EXPECT_EQ(result["verdict"], "pass");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a"));
}

TEST(Loop, ATaskThatTheDeadlineLeftHalfDoneIsNoPass) {
    EXPECT_EQ(Rig().run("<task><action type='Toy'/><action type='Toy' at='1h'/></task>",
                        {"duration=500ms"})["verdict"],
              "inconclusive");
}

TEST(Loop, TheDeadlineDoesNotHideAClusterThatFellOverBetweenTasks) {
    Rig rig;
    std::atomic<bool> judged = false;
    rig.judge = [&](const Timeline&) {
        judged = true;
        return Judgement();
    };
    rig.problem = [&] { return judged ? "n1 is gone" : ""; };
    const Json result =
        rig.run(one_toy, {"rounds=0", "task.period=1h", "duration=1s", "recovery.timeout=50ms"});
    EXPECT_EQ(result["kind"], "never-recovered");
    EXPECT_EQ(result["failed_task"], read_journal(rig.journal()).at(0).task.timestamp);
}

TEST(Actions, FollowAfterAndUntil) {
    Rig rig;
    rig.run(R"(<task>
        <action id="a" type="Toy" tag="a" target="role:leader" until="end"/>
        <action id="b" type="Toy" tag="b" target="n3" after="a" until="c.end"/>
        <action id="c" type="Toy" tag="c" target="same:a" after="b"/>
        <action id="d" type="Toy" tag="d" target="n1" after="b.end"/></task>)");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n2", "+b@n3", "+c@n2", "-c", "-b", "+d@n1", "-d", "-a"));
}

TEST(Actions, ARoleThatNobodyHoldsIsInconclusive) {
    Rig rig;
    rig.leader.clear();
    EXPECT_EQ(rig.run("<action type='Toy' target='role:leader' timeout='100ms'/>")["kind"], "no-target");
    EXPECT_THAT(rig.steps(), IsEmpty());
}

TEST(Actions, NeverPickANodeThatForbidsFaults) {
    Rig rig;
    rig.nodes.nodes[0].faults = false;
    rig.run(
        "<action type='Toy' target='random'/><action type='Toy' target='all'/><action type='Toy' "
        "target='majority'/>",
        {"rounds=12"});
    EXPECT_THAT(rig.steps(), Contains("+@n2,n3").Times(8));
    EXPECT_THAT(join(rig.steps()), Not(HasSubstr("n1")));
}

TEST(Actions, OnlyAMajorityThatIsDownExcusesAnOutage) {
    Rig rig;
    std::vector<std::size_t> excused;
    rig.judge = [&](const Timeline& timeline) {
        excused.push_back(timeline.majority_down.size());
        return Judgement();
    };
    rig.nodes.services.push_back({"bystander", {"n1"}});
    rig.run(
        "<action type='Toy' service='db' target='minority'/><action type='Toy' service='db' "
        "target='majority'/>"
        "<action type='Toy' service='bystander'/>",
        {"rounds=3"});
    EXPECT_THAT(excused, ElementsAre(0, 1, 0));
}

TEST(Safety, RealHostsAreFaultedAMinorityAtATime) {
    Rig rig;
    rig.nodes.traits.disposable = false;
    const std::string two =
        "<task><action id='a' type='Toy' tag='a' target='n1' duration='200ms'/>"
        "<action type='Toy' tag='b' target='n3' after='a'/></task>";
    rig.run(two);
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a", "+b@n3", "-b"));
    EXPECT_THAT(input_error_of([&] { rig.run("<action type='Toy' target='majority'/>"); }),
                HasSubstr("not a minority"));
    EXPECT_EQ(rig.run("<action type='Toy' target='majority'/>", {"safety.max.nodes=2"})["verdict"], "pass");
}

TEST(Safety, DestructiveFaultsNeedConsentOnRealHosts) {
    Rig rig;
    rig.nodes.traits.disposable = false;
    EXPECT_THAT(input_error_of([&] { rig.dry_run("<action type='Reboot'/>"); }), HasSubstr("safety.allow"));
    EXPECT_EQ(rig.dry_run("<action type='Reboot'/>", {"safety.allow=Reboot"}).size(), 1);
}

}  // namespace
}  // namespace failover
