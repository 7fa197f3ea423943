// No moment goes unjudged, and what cannot be seen is not taken for a fact.
#include <atomic>

#include <failover/record/journal.hpp>

#include "rig.hpp"

namespace failover {
namespace {

bool is_healed(const Rig& rig, const std::string& tag) {
    return contains(rig.steps(), "-" + tag);
}

TEST(LastTask, IsFollowedByAHealthCheck) {
    Rig rig;
    std::atomic<bool> judged = false;
    rig.judge = [&](const Timeline&) {
        judged = true;
        return Judgement();
    };
    rig.problem = [&] { return judged ? "n1 is gone" : ""; };
    const Json result = rig.run("<action type='Toy'/>", {"recovery.timeout=50ms", "recovery.uptime=0"});
    EXPECT_EQ(result["kind"], "never-recovered");
}

TEST(FailedLook, IsNoElection) {
    Rig rig;
    rig.edit_members = [&](Members&) {
        if (!rig.steps().empty() && !is_healed(rig, "a")) {
            throw std::runtime_error("the script exited with 1");
        }
    };
    rig.run(R"(<task><action id="a" type="Toy" tag="a" target="n1" duration="500ms"/>
                     <action type="Toy" tag="b" target="n3" after="election:a"/></task>)");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a", "+b@n3", "-b"));
}

TEST(FailedLook, IsNoRejoin) {
    Rig rig;
    std::atomic<int> failed_looks = 0;
    rig.edit_members = [&](Members&) {
        if (is_healed(rig, "a") && ++failed_looks <= 10) {
            rig.record("?");
            throw std::runtime_error("the script exited with 1");
        }
    };
    rig.run(R"(<task><action id="a" type="Toy" tag="a" target="n1"/>
                     <action type="Toy" tag="b" target="n3" after="rejoined:a"/></task>)");
    const Strings steps = rig.steps();
    ASSERT_EQ(steps.size(), 14);
    EXPECT_EQ(steps[12], "+b@n3");
}

TEST(SafetyLimit, CountsANodeUntilItIsBackFromItsFault) {
    Rig rig;
    rig.nodes.traits.disposable = false;
    std::atomic<int> looks = 0;
    rig.edit_members = [&](Members& members) {
        const bool away = !rig.steps().empty() && (!is_healed(rig, "a") || ++looks <= 5);
        members[0].up = !away;
        if (looks == 5) {
            rig.record("n1 is back");
        }
    };
    rig.run(R"(<task><action id="a" type="Toy" tag="a" target="n1"/>
                     <action type="Toy" tag="b" target="n3" after="a.end"/></task>)");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a", "n1 is back", "+b@n3", "-b"));
}

TEST(SafetyLimit, CountsAFaultThatCouldNotBeHealed) {
    Rig rig;
    rig.nodes.traits.disposable = false;
    rig.run(R"(<task><action id="a" type="Toy" tag="a" target="n1" breaks="heal"/>
                     <action type="Toy" tag="b" target="n3" after="a" timeout="300ms"/></task>)");
    EXPECT_THAT(rig.steps(), ElementsAre("+a@n1", "-a"));
}

TEST(SafetyLimit, MakesAnActionWaitForATimedFaultBeyondItsOwnTimeout) {
    Rig rig;
    rig.nodes.traits.disposable = false;
    const Json result = rig.run(R"(<task><action id="a" type="Toy" target="n1" duration="1500ms"/>
                                         <action type="Toy" target="n3" after="a" timeout="500ms"/></task>)");
    EXPECT_EQ(result["verdict"], "pass") << result;
}

TEST(Seed, GivesOnePlacementToActionsThatAreDueTogether) {
    const auto placements = [] {
        Rig rig;
        rig.run("<action type='Toy' duration='1ms'/>",
                {"policy=RandomActionPolicy", "task.actions=3", "rounds=5", "seed=7"});
        std::vector<std::map<std::string, Strings>> nodes;
        for (const RecordedTask& record : read_journal(rig.journal())) {
            nodes.emplace_back();
            for (const Placement& placement : record.placements) {
                nodes.back()[placement.id] = placement.nodes;
            }
        }
        return nodes;
    };
    const auto first = placements();
    for (int repeat = 0; repeat < 5; ++repeat) {
        EXPECT_EQ(placements(), first);
    }
}

}  // namespace
}  // namespace failover
