// Two runs' figures, made up, against each other.

#include <failover/base/random.hpp>
#include <failover/report/comparison.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class Comparing : public testing::Test {
protected:
    // The RTO is spread evenly between `timeout` and twice that, as an election's is.
    std::vector<RecordedTask> run_with(std::int64_t timeout, std::size_t count = 10,
                                       const std::string& group = "kill (leader)") {
        std::vector<RecordedTask> tasks(count);
        for (RecordedTask& task : tasks) {
            task.group = group;
            task.figures.rto_ms = task.figures.longest_outage_ms =
                timeout + static_cast<std::int64_t>(random_.below(timeout));
            task.figures.rpo_ms = 0;
        }
        return tasks;
    }

    int times_worse(std::int64_t before, std::int64_t after) {
        int worse = 0;
        for (int pair = 0; pair < 500; ++pair) {
            worse += Comparison(run_with(before), run_with(after)).verdict() == Verdict::fail ? 1 : 0;
        }
        return worse;
    }

private:
    Random random_{3};
};

TEST(MannWhitney, AgreesWithAWorkedExample) {
    // U is 21 of 25, with the mean 12.5 and the variance 25 * 11 / 12.
    EXPECT_NEAR(chance_of_being_greater({1, 2, 3, 5, 8}, {4, 6, 7, 9, 10}), 0.0473, 0.0001);
    EXPECT_EQ(chance_of_being_greater({0, 0, 0}, {0, 0, 0}), 1);
}

TEST_F(Comparing, NoiseIsRarelyWorseAndADoubledTimeOutAlwaysIs) {
    EXPECT_LE(times_worse(1000, 1000), 10);
    EXPECT_EQ(times_worse(1000, 2000), 500);
    EXPECT_EQ(times_worse(2000, 1000), 0);
    EXPECT_THAT(Comparison(run_with(2000), run_with(1000)).table(), HasSubstr("better"));
}

TEST_F(Comparing, AChangeOfMixIsNoChange) {
    const auto mix = [&](std::size_t leaders, std::size_t followers) {
        std::vector<RecordedTask> tasks = run_with(1000, leaders);
        std::ranges::move(run_with(20, followers, "kill (follower)"), std::back_inserter(tasks));
        return tasks;
    };
    EXPECT_EQ(Comparison(mix(8, 40), mix(40, 8)).verdict(), Verdict::pass);
}

TEST_F(Comparing, TooLittleInCommonIsNoPass) {
    EXPECT_EQ(Comparison(run_with(1000, 3), run_with(9000, 3)).verdict(), Verdict::inconclusive);
    const Comparison apart(run_with(1000), run_with(1000, 10, "pause (leader)"));
    EXPECT_EQ(apart.verdict(), Verdict::inconclusive);
    EXPECT_THAT(apart.unmatched, ElementsAre("kill (leader)", "pause (leader)"));
}

TEST_F(Comparing, AGroupThatLooksWorseIsNotHiddenByOneThatCanBeTested) {
    const auto with_rare_task = [&](std::int64_t timeout, std::size_t count) {
        std::vector<RecordedTask> tasks = run_with(1000);
        std::ranges::move(run_with(timeout, count, "rare"), std::back_inserter(tasks));
        return tasks;
    };
    const Comparison comparison(with_rare_task(100, 6), with_rare_task(2000, 4));
    EXPECT_EQ(comparison.verdict(), Verdict::inconclusive);
    EXPECT_THAT(comparison.headline(), HasSubstr("RTO of rare"));
    EXPECT_EQ(Comparison(with_rare_task(2000, 6), with_rare_task(100, 4)).verdict(), Verdict::pass);
}

TEST_F(Comparing, AFigureThatARunLacksIsUnknownAndTheOutageStandsIn) {
    std::vector<RecordedTask> old = run_with(1000);
    for (RecordedTask& task : old) {
        task.figures.rto_ms = task.figures.rpo_ms = std::nullopt;
    }
    const Json figures = Comparison(old, run_with(2000)).json()["tasks"]["kill (leader)"];
    EXPECT_EQ(figures["rto_ms"]["finding"], "unknown");
    EXPECT_TRUE(figures["rto_ms"]["a"]["median"].is_null());
    EXPECT_EQ(figures["longest_outage_ms"]["finding"], "worse");
}

}  // namespace
}  // namespace failover
