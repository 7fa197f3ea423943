// What follows when a fault meets none of the system's work.
#include <failover/record/journal.hpp>

#include "rig.hpp"

namespace failover {
namespace {

const std::string busy_toy = "<action type='Toy' target='n3' contact='5' disables='false'/>";

TEST(Contact, AWrittenActionThatMetNothingIsInconclusiveEvenBesideOneThatDid) {
    const Json result =
        Rig().run("<task>" + busy_toy + "<action type='Toy' target='n1' contact='0'/></task>");
    EXPECT_EQ(result["kind"], "no-contact");
    EXPECT_THAT(result["reason"], HasSubstr("Toy (toying with n1 (follower)) met no work"));
    const Json& counts = result["by_action"]["Toy"];
    EXPECT_THAT((std::vector<int>{counts["planned"], counts["proven"], counts["idle"]}),
                ElementsAre(2, 2, 1));
}

TEST(Contact, IdleAllowExcusesAnActionButNotAWholeTask) {
    const std::string allowed = "<action type='Toy' target='n1' contact='0' idle='allow'/>";
    EXPECT_EQ(Rig().run("<task>" + busy_toy + allowed + "</task>")["verdict"], "pass");
    const Json alone = Rig().run(allowed);
    EXPECT_EQ(alone["kind"], "no-contact");
    EXPECT_THAT(alone["reason"], HasSubstr("no fault of the task met anything"));
}

TEST(Contact, AFaultOnANodeThatAnotherHoldsDownMayMeetNothing) {
    const auto verdict = [](const std::string& node, const std::string& duration) {
        return Rig().run(
            "<task><action id='a' type='Toy' target='n1' contact='1' duration='100ms'/>"
            "<action type='Toy' after='a' contact='0' disables='false' target='" +
            node + "' duration='" + duration + "'/></task>")["verdict"];
    };
    EXPECT_EQ(verdict("n1", "50ms"), "pass");
    EXPECT_EQ(verdict("n3", "50ms"), "inconclusive") << "n3 was at work";
    EXPECT_EQ(verdict("n1", "2s"), "inconclusive") << "n1 was long back";
}

TEST(Contact, TwoIdleFaultsDoNotExcuseEachOther) {
    const std::string idle = "<action type='Toy' target='n1' contact='0' duration='100ms'/>";
    EXPECT_EQ(Rig().run("<task>" + busy_toy + idle + idle + "</task>")["kind"], "no-contact");
}

TEST(Contact, AnIdleOfferIsDroppedOnceAndCostsNoRound) {
    Rig rig;
    rig.offered = {{{"tag", "idle"}, {"contact", "0"}}, {{"tag", "busy"}, {"contact", "1"}}};
    const Json result = rig.run("", {"action.provider=ToyProvider", "rounds=3"});
    EXPECT_EQ(result["verdict"], "pass");
    EXPECT_EQ(result["inconclusive_tasks"], 0);
    EXPECT_THAT(rig.steps(), Contains("+idle@n1").Times(1));
    EXPECT_THAT(rig.steps(), Contains("+busy@n1").Times(3));
    EXPECT_THAT(rig.notes(), ElementsAre(HasSubstr("dropped from the offers: Toy")));
    EXPECT_EQ(read_journal(rig.journal()).front().verdict, "inconclusive");
}

TEST(Contact, ADroppedOfferLeavesEvenTasksOfManyActions) {
    Rig rig;
    rig.offered = {{{"tag", "idle"}, {"contact", "0"}, {"disables", "false"}},
                   {{"tag", "busy"}, {"contact", "1"}, {"disables", "false"}}};
    const Json result = rig.run("", {"action.provider=ToyProvider", "policy=RandomActionPolicy", "seed=1",
                                     "task.actions=20", "rounds=2"});
    EXPECT_EQ(result["verdict"], "pass");
    const Task last = read_journal(rig.journal()).back().task;
    EXPECT_EQ(last.actions.size(), 20);
    for (const PlannedAction& action : last.actions) {
        EXPECT_EQ(action.params.at("tag"), "busy");
    }
}

TEST(Contact, ARunWhoseOffersAreAllIdleEndsInconclusive) {
    Rig rig;
    rig.offered = {{{"contact", "0"}}};
    const Json result = rig.run("", {"action.provider=ToyProvider", "rounds=0"});
    EXPECT_EQ(result["verdict"], "inconclusive");
    EXPECT_EQ(result["kind"], "no-contact");
}

}  // namespace
}  // namespace failover
