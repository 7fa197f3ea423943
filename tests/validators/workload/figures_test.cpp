// The parts that need no threads, on made-up times.
#include <failover/workload/activity.hpp>
#include <failover/workload/downtime.hpp>

#include "store.hpp"

namespace failover::workload {
namespace {

// Ten seconds with a budget of 2 s, in which no write succeeds between the third and the eighth.
Judgement judge_gap(const std::vector<Span>& majority_down, const Span& controller_stalled) {
    const Options options{.budget = {.outage = 2s}, .pace = 20ms};
    const auto workload = make_monotonic_workload();
    const Recorder recorder(*workload, nullptr);
    Downtime downtime(options);
    for (Time time = 0s; time <= 10s; time += 10ms) {
        const bool down = time > 3s && time < 8s;
        downtime.add({.function = Function::write,
                      .completion = down ? history::Completion::info : history::Completion::ok,
                      .began = time,
                      .ended = time},
                     "");
        if (time <= controller_stalled.from || time >= controller_stalled.to) {
            downtime.pulse(time);
        }
    }
    downtime.finish(10s);
    Timeline timeline;
    for (const Span& span : majority_down) {
        timeline.majority_down.push_back({recorder.origin() + span.from, recorder.origin() + span.to});
    }
    return downtime.judge(timeline, recorder);
}

TEST(Downtime, IsReportedRawAndBudgetedWithoutTheTimeAMajorityWasHeldDown) {
    const Judgement excused = judge_gap({{2s, 7s}}, {});
    EXPECT_EQ(outcome_of(excused), "pass");
    EXPECT_EQ(excused.figures["longest_outage_ms"], 5000);
    EXPECT_EQ(excused.figures["outages"][0]["budgeted_ms"], 1000);

    const Judgement too_long = judge_gap({{2s, 5s}}, {});
    ASSERT_EQ(outcome_of(too_long), "fail outage");
    EXPECT_EQ(too_long.worst()->message, "writes were down for 3.00 s with a majority up (budget 2s)");
}

TEST(Downtime, AStarvedControllerDoesNotBlameTheCluster) {
    const Judgement starved = judge_gap({}, {3s, 7s});
    EXPECT_EQ(outcome_of(starved), "inconclusive controller-starved");
    EXPECT_EQ(starved.figures["controller_stalled_ms"], 4000);
    EXPECT_EQ(outcome_of(judge_gap({}, {3s, 4s})), "fail outage");
}

TEST(MomentCounter, StillBoundsTheCountAfterADay) {
    MomentCounter counter;
    for (Time moment = 0s; moment < 24h; moment += 1s) {
        counter.add(moment);
    }
    EXPECT_THAT(counter.surely_before(1h), testing::AllOf(testing::Le(3600), testing::Gt(3570)));
    EXPECT_THAT(counter.possibly_before(1h), testing::AllOf(testing::Ge(3600), testing::Lt(3630)));
    EXPECT_EQ(counter.surely_before(48h), 86400);
}

TEST(RegisterWorkload, RemembersEverFewerKeysInAVeryLongTask) {
    const auto workload = make_register_workload({}, "p/");
    int new_keys = 0;
    for (int write = 0; write < 200'000; ++write) {
        new_keys += workload->plan(Role::writer)->key.get_ref<std::string&>().starts_with("p/k") ? 1 : 0;
    }
    // 20,000 x (1 + ln 10)
    EXPECT_NEAR(new_keys, 66'000, 1000);
}

}  // namespace
}  // namespace failover::workload
