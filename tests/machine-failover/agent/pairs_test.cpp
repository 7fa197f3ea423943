#include <tests/machine-failover/trials/pairs.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// tests/bench/trust/pairs.sh runs them all. This stride puts every type first at least once.
TEST(PairTrials, NothingRemainsOfTwoOverlappingFaults) {
    Testbed bed(3);
    const std::vector<PairResult> results = run_pair_trials(bed, {}, 31);
    EXPECT_GT(std::ranges::count_if(results, &PairResult::overlapped), std::ssize(results) / 2);
    for (const PairResult& result : results) {
        EXPECT_THAT(result.leftovers, IsEmpty()) << result.pair;
    }
}

TEST(PairTrials, TheSearchFindsAShiftedClock) {
    Testbed bed;
    prepare_for_trials(bed[0]);
    bed[0].apply("skew", "ClockSkew", {{"service", "db"}});
    EXPECT_THAT(leftovers_on(bed[0]), Contains("a shifted clock"));
}

}  // namespace
}  // namespace failover
