// RTO and RPO, and their budgets, against the store in memory.
#include "live_fixture.hpp"

namespace failover::workload {
namespace {

class Recovery : public LiveValidatorTest {
protected:
    // For a second, writes are acknowledged and then forgotten.
    Judgement lose_writes(const Strings& keys) {
        operations.clear();
        configure(keys);
        return task_with(Bug::forgets_writes, 1s);
    }
};

TEST_F(Recovery, AnOutageWithoutLossHasAnRpoOfZero) {
    configure({"budget.rto=60s", "budget.rpo=0"});
    const Judgement judgement = task_with(Bug::refuses_writes, 1s);
    EXPECT_EQ(outcome_of(judgement), "pass");
    EXPECT_GE(judgement.figures["rto_ms"], 900);
    EXPECT_EQ(judgement.figures["rpo_ms"], 0);
}

TEST_F(Recovery, WritesThatAreLostCountAsNoService) {
    const Judgement judgement = lose_writes({"budget.rpo=1m"});
    EXPECT_EQ(outcome_of(judgement), "pass");
    EXPECT_GT(judgement.figures["lost_writes"], 0);
    EXPECT_GE(judgement.figures["rpo_ms"], 800);
    EXPECT_GE(judgement.figures["rto_ms"], judgement.figures["rpo_ms"]);
    EXPECT_LT(judgement.figures["longest_outage_ms"], judgement.figures["rto_ms"]);
}

TEST_F(Recovery, LossBeyondTheRpoBudgetFails) {
    const Judgement judgement = lose_writes({"budget.rpo=100ms", "budget.lost.writes=1000000"});
    ASSERT_EQ(outcome_of(judgement), "fail lost-write");
    EXPECT_THAT(judgement.worst()->message, HasSubstr("(budget 100ms)"));
}

TEST_F(Recovery, AnRtoBeyondItsBudgetFailsAlthoughTheLossIsAllowed) {
    EXPECT_EQ(outcome_of(lose_writes({"budget.rpo=1m", "budget.rto=200ms"})), "fail rto");
}

}  // namespace
}  // namespace failover::workload
