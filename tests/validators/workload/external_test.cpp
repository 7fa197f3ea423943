#include <set>

#include "store.hpp"

namespace failover::workload {
namespace {

class ExternalValidatorTest : public StoreTest {
protected:
    void start(const Strings& overrides, const std::string& model = "register") {
        configure(overrides, model);
        tool = registry.tools.at("MemoryExternalDataValidator").make(*context);
        tool->start();
        store.await_calls(100);
    }

    Judgement task(const std::function<void()>& harm, bool recovers = true) {
        tool->task_began(1);
        harm();
        store.await_calls(100);
        store.plant(Bug::none);
        return tool->task_ended({.recovered = recovers ? std::optional(Clock::now()) : std::nullopt}, {});
    }

    std::optional<Finding> await_alarm() {
        std::optional<Finding> alarm;
        wait_for([&] { return (alarm = tool->alarm()).has_value(); }, 60s);
        return alarm;
    }

    std::unique_ptr<ExternalTool> tool;
};

TEST_F(ExternalValidatorTest, PassesAHealthyStoreAndKeepsABoundedSampleOfOldKeys) {
    start({"external.keys=20", "external.audit.period=1h"});
    for (int round = 0; round < 4; ++round) {
        EXPECT_EQ(outcome_of(task([] {})), "pass");
    }
    // Refusing writes from before an audit leaves exactly the keys that it keeps.
    tool->task_began(2);
    store.plant(Bug::refuses_writes);
    tool->task_ended({.recovered = Clock::now()}, {});
    std::set<int> kept;
    for (const auto& [key, value] : store.contents()) {
        kept.insert(std::stoi(key.substr(key.rfind('/') + 1)));
    }
    ASSERT_EQ(kept.size(), 20);
    EXPECT_LT(*kept.begin(), *kept.rbegin() / 2) << "only young keys are kept";

    const Judgement end = tool->finish({});
    EXPECT_EQ(outcome_of(end), "pass");
    EXPECT_GT(end.figures["external_data"]["successes"], 300);
    EXPECT_THAT(store.contents(), IsEmpty());
}

TEST_F(ExternalValidatorTest, FailsTheTaskThatDestroysDataOfAnEarlierOneAndNotTheNext) {
    start({"external.audit.period=1h"});
    EXPECT_EQ(outcome_of(task([] {})), "pass");
    const Judgement wiped = task([&] { store.wipe(); });
    ASSERT_EQ(outcome_of(wiped), "fail lost-write");
    EXPECT_THAT(wiped.worst()->message, testing::StartsWith("external data validator: "));
    EXPECT_EQ(outcome_of(task([] {})), "pass");
}

TEST_F(ExternalValidatorTest, RaisesTheAlarmForALossBetweenTasks) {
    start({"external.audit.period=50ms"});
    EXPECT_FALSE(tool->alarm());
    store.wipe();
    EXPECT_EQ(await_alarm().value().kind, "lost-write");
}

TEST_F(ExternalValidatorTest, DoesNotAuditAClusterThatHasNotConverged) {
    start({"external.audit.period=1ms"});
    EXPECT_EQ(outcome_of(task([&] { store.wipe(); }, false)), "pass");
    store.await_calls(100);
    EXPECT_FALSE(tool->alarm());
}

TEST_F(ExternalValidatorTest, AnAuditThatIsRefusedIsInconclusive) {
    start({"external.audit.period=1h", "client.final.timeout=100ms"});
    store.plant(Bug::refuses_final_read);
    EXPECT_EQ(outcome_of(tool->finish({})), "inconclusive too-little-evidence");
}

TEST_F(ExternalValidatorTest, NoSuccessIsNoPass) {
    store.plant(Bug::refuses_everything);
    start({});
    EXPECT_EQ(outcome_of(tool->finish({})), "inconclusive too-little-evidence");
}

TEST_F(ExternalValidatorTest, FollowsASequenceAcrossTasks) {
    start({"external.audit.period=1h"}, "monotonic");
    EXPECT_EQ(outcome_of(task([] {})), "pass");
    EXPECT_EQ(outcome_of(task([&] { store.plant(Bug::repeats_numbers); })), "fail duplicate");
}

}  // namespace
}  // namespace failover::workload
