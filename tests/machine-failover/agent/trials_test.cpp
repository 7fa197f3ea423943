#include <tests/machine-failover/trials/trials.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

TEST(KillTrials, TheSearchFindsEachFaultWhileItIsInForce) {
    Testbed bed;
    for (const TrialFault& fault : prepare_for_trials(bed[0])) {
        if (fault_type(fault.type).fault_class != FaultClass::one_shot) {
            ASSERT_TRUE(wait_for([&] { return leftovers_on(bed[0]).empty(); }, 20s))
                << join(leftovers_on(bed[0]));
            bed[0].apply(fault.type, fault.type, fault.params);
            EXPECT_THAT(leftovers_on(bed[0]), Not(IsEmpty())) << fault.type;
            EXPECT_TRUE(bed[0].agent().heal(fault.type).proven) << fault.type;
        }
    }
}

// tests/bench/leases runs 200, and holds them to 2 s.
TEST(KillTrials, NothingRemainsWhoeverDies) {
    Testbed bed(3);
    const auto seed = static_cast<std::uint64_t>(epoch_ms());
    const std::vector<TrialResult> results = run_kill_trials(bed, 21, 20s, seed);
    EXPECT_EQ(results.size(), 21U);
    for (const TrialResult& result : results) {
        EXPECT_THAT(result.leftovers, IsEmpty()) << result.type << ", seed " << seed;
    }
}

}  // namespace
}  // namespace failover
