#include <set>

#include <failover/record/journal.hpp>

#include "rig.hpp"

namespace failover {
namespace {

const std::string toy_offers = R"(
    <property name="policy" value="ExploreActionPolicy"/>
    <action type="Toy" tag="a" target="role:follower" duration="60ms"/>
    <action type="Toy" tag="b" target="role:follower" duration="60ms"/>
    <action type="Toy" tag="c" target="role:follower" duration="60ms"/>)";

// "a 1.end b": what was planned, apart from delays and nodes.
std::string outline_of(const Json& plan, std::size_t actions) {
    std::string outline;
    for (std::size_t index = 0; index < actions; ++index) {
        outline += plan.at(index).value("after", "") + " " + plan[index]["params"].value("tag", "") + " ";
    }
    return outline;
}

TEST(Exploring, TriesEveryPairBeforeChanceWould) {
    for (const char* const seed : {"seed=1", "seed=2", "seed=3"}) {
        std::set<std::string> pairs;
        for (const Json& plan : Rig().dry_run(toy_offers, {seed, "rounds=20", "task.actions=2"})) {
            pairs.insert(outline_of(plan, 2));
        }
        // Twenty draws at random hold about 12 of the 18.
        EXPECT_GE(pairs.size(), 16) << seed;
    }
}

TEST(Exploring, FollowsFromTheSeedAndTimesFaultsToElectionsAndRestarts) {
    const std::string offers = R"(<property name="policy" value="ExploreActionPolicy"/>
        <action type="KillProcess" target="role:leader" until="end"/><action type="Partition" target="random"/>)";
    const std::vector<Json> plans = Rig().dry_run(offers, {"seed=5", "rounds=12"});
    EXPECT_EQ(plans, Rig().dry_run(offers, {"seed=5", "rounds=12"}));
    std::set<std::string> moments;
    for (const Json& plan : plans) {
        EXPECT_EQ(plan.size(), 3);
        moments.insert({plan.at(1).value("after", ""), plan.at(2).value("after", "")});
    }
    EXPECT_THAT(moments, ::testing::IsSupersetOf({"1", "1.end", "elected:1", "election:1", "rejoined:1"}));
}

TEST(Exploring, ReturnsToAPlanThatLedToANewState) {
    for (const Json& news : {Json{{"errors", {{"disk on fire", 1}}}}, Json{{"longest_outage_ms", 9000}}}) {
        Rig rig;
        int round = 0;
        rig.judge = [&](const Timeline&) {
            // A slow machine must not make news of its own.
            Judgement judgement{.figures = round == 0 ? Json{{"converge_ms", 60'000}} : Json::object()};
            judgement.figures.update(++round == 12 ? news : Json::object());
            return judgement;
        };
        rig.run(toy_offers, {"seed=1", "rounds=13"});
        const std::vector<RecordedTask> tasks = read_journal(rig.journal());
        EXPECT_EQ(outline_of(tasks.at(12).task.actions, 2), outline_of(tasks.at(11).task.actions, 2));
    }
}

TEST(Exploring, CountsAsCoveredOnlyWhatCameAbout) {
    // The leader of this cluster never changes, so nothing can strike during an election.
    const Json coverage = Rig().run(R"(<property name="policy" value="ExploreActionPolicy"/>
        <action type="Toy" target="role:leader" duration="200ms"/><action type="Toy" target="n1" duration="200ms"/>)",
                                    {"seed=1", "rounds=12", "task.actions=2"})["coverage"];
    EXPECT_EQ(coverage["pairs"]["total"], 11);
    EXPECT_THAT(coverage["columns"], ElementsAre("Toy of db on role:leader", "Toy of db on n1"));
    std::map<std::string, Json> after_leader;
    for (const Json& row : coverage["rows"]) {
        after_leader.emplace(row["when"], row["tasks"]);
    }
    EXPECT_EQ(after_leader["during the election"], Json({nullptr, 0}));
    EXPECT_EQ(after_leader["just after the election"], Json({0, 0}));
    EXPECT_NE(after_leader["just after it heals"], Json({0, 0}));
}

TEST(Exploring, ListsEachTripleThatItCounts) {
    const Json coverage = Rig().run(toy_offers, {"seed=1", "rounds=4"})["coverage"];
    std::ptrdiff_t listed = 0;
    for (const Json& row : coverage["triple_rows"]) {
        EXPECT_THAT(row["first"].get<std::string>(),
                    ::testing::ContainsRegex("^Toy.*, and (during|after) it Toy"));
        listed += std::ranges::count_if(row["tasks"].get<std::vector<int>>(), std::identity());
    }
    EXPECT_GT(listed, 0);
    EXPECT_EQ(coverage["triples"]["covered"], listed);
}

TEST(Exploring, AimsNoFaultAtAProcessThatItHoldsDead) {
    const std::string offers = R"(<property name="policy" value="ExploreActionPolicy"/>
        <action type="KillProcess" target="n1"/><action type="PauseProcess" target="n1"/>)";
    for (const Json& plan : Rig().dry_run(offers, {"seed=1", "rounds=8", "task.actions=2"})) {
        EXPECT_TRUE(plan[0]["type"] != "KillProcess" || plan[1]["after"] == "rejoined:1") << plan;
    }
}

TEST(Exploring, RunsEachWrittenTaskWholeAndFirst) {
    const std::vector<Json> plans = Rig().dry_run(
        toy_offers + "<task weight='0.001'><action type='Toy' tag='mine'/></task>", {"seed=1", "rounds=2"});
    EXPECT_EQ(plans.at(0).size(), 1);
    EXPECT_EQ(plans.at(0).at(0)["params"]["tag"], "mine");
    EXPECT_EQ(plans.at(1).size(), 3);
}

}  // namespace
}  // namespace failover
