#include "live_fixture.hpp"

namespace failover::workload {
namespace {

TEST_F(LiveValidatorTest, PassesAHealthyStoreWhoseUnknownWritesLandLate) {
    configure();
    const Judgement judgement = task_with(Bug::none);
    EXPECT_EQ(outcome_of(judgement), "pass") << Json(judgement.findings);
    EXPECT_GT(judgement.figures["acknowledged_writes"], 100);
    EXPECT_EQ(judgement.figures["lost_writes"], 0);
    EXPECT_GT(judgement.figures["unknown_writes"]["present"], 0);
    EXPECT_GT(judgement.figures["unknown_writes"]["absent"], 0);
    EXPECT_EQ(judgement.figures["client_timeout_ms"], 500);
    EXPECT_TRUE(saved_history_holds());
    EXPECT_THAT(store.contents(), IsEmpty());
}

struct PlantedBug {
    std::string name;
    Bug bug;
    std::string outcome;  // a regular expression
};

class PlantedBugTest : public LiveValidatorTest, public testing::WithParamInterface<PlantedBug> {};

TEST_P(PlantedBugTest, IsCaughtLiveAndInTheSavedHistory) {
    configure();
    const Judgement judgement = task_with(GetParam().bug);
    ASSERT_THAT(outcome_of(judgement), testing::MatchesRegex(GetParam().outcome)) << Json(judgement.findings);
    const Json& witness = judgement.worst()->witness;
    EXPECT_LE(witness["operations"].size(), 12);
    EXPECT_THAT(to_text(witness["lines"]), HasSubstr("client "));
    EXPECT_FALSE(saved_history_holds());
    EXPECT_THAT(store.contents(), Not(IsEmpty()));
}

INSTANTIATE_TEST_SUITE_P(
    Bugs, PlantedBugTest,
    testing::Values(PlantedBug{"ForgottenWrites", Bug::forgets_writes, "fail lost-write"},
                    PlantedBug{"ForgottenDeletes", Bug::forgets_deletes, "fail deleted-value-returned"},
                    PlantedBug{"LaggingNode", Bug::n2_lags, "fail stale-read"},
                    PlantedBug{"GarbledReads", Bug::garbles_reads, "fail value-never-written"},
                    PlantedBug{"RefusedWritesApplied", Bug::applies_refused_writes,
                               "fail value-never-written"},
                    // Only the registers can show this one.
                    PlantedBug{"ForgottenOverwrites", Bug::forgets_overwrites,
                               "fail (stale-read|lost-write|not-linearizable|went-backwards)"}),
    [](const auto& test) { return test.param.name; });

TEST_F(LiveValidatorTest, TheWitnessNamesTheNodeAndTheFault) {
    configure();
    const Judgement judgement = task_with(Bug::n2_lags);
    EXPECT_THAT(judgement.worst()->witness["lines"].back(),
                testing::ContainsRegex("on n2 read .* while breaking n2"));
}

TEST_F(LiveValidatorTest, ASystemIsNotFailedForStaleReadsThatItNeverRuledOut) {
    configure({"client.promise=durable"});
    const Judgement judgement = task_with(Bug::n2_lags);
    EXPECT_EQ(outcome_of(judgement), "pass");
    EXPECT_GT(judgement.figures["stale_reads"], 0);
    EXPECT_EQ(outcome_of(task_with(Bug::forgets_writes)), "fail lost-write");
}

TEST_F(LiveValidatorTest, ABudgetThatIsWrittenDownHoldsWhateverThePromise) {
    configure({"client.promise=durable", "budget.stale.reads=1"});
    EXPECT_EQ(outcome_of(task_with(Bug::n2_lags)), "fail stale-read");
}

TEST_F(LiveValidatorTest, BudgetsExcuseLossAndStalenessButNothingElse) {
    configure({"budget.lost.writes=1000000", "budget.stale.reads=1000000"});
    const Judgement lossy = task_with(Bug::forgets_writes);
    EXPECT_EQ(outcome_of(lossy), "pass");
    EXPECT_GT(lossy.figures["lost_writes"], 0);
    EXPECT_GT(lossy.figures["lost_span_ms"], 0);
    EXPECT_EQ(outcome_of(task_with(Bug::n2_lags)), "pass");
    EXPECT_EQ(outcome_of(task_with(Bug::forgets_deletes)), "fail deleted-value-returned");
    EXPECT_EQ(outcome_of(task_with(Bug::garbles_reads)), "fail value-never-written");
}

TEST_F(LiveValidatorTest, ARefusedFinalReadIsNotAnEmptySet) {
    configure({"client.final.timeout=200ms"});
    begin_task();
    fault(Bug::none);
    recover();
    store.plant(Bug::refuses_final_read);
    const Judgement judgement = verdict();
    ASSERT_EQ(outcome_of(judgement), "inconclusive too-little-evidence");
    EXPECT_THAT(judgement.worst()->message, testing::ContainsRegex("final read reached only 0 of .*loading"));
    EXPECT_EQ(judgement.figures["lost_writes"], 0);
}

TEST_F(LiveValidatorTest, WithoutConvergenceThereIsNoPassAndNoLoss) {
    configure();
    begin_task();
    fault(Bug::none);
    validator->stop();
    store.wipe();
    const Judgement judgement = verdict();
    EXPECT_EQ(outcome_of(judgement), "inconclusive too-little-evidence");
    EXPECT_EQ(judgement.figures["lost_writes"], 0);
}

TEST_F(LiveValidatorTest, AViolationOutranksMissingEvidence) {
    configure();
    begin_task();
    fault(Bug::n2_lags);
    recover();
    std::stop_source interrupted;
    interrupted.request_stop();
    EXPECT_EQ(outcome_of(verdict(interrupted.get_token())), "fail stale-read");
}

TEST_F(LiveValidatorTest, SaysWhichEvidenceIsMissing) {
    configure();
    const Instant before_start = Clock::now();
    begin_task();
    validator->stop();
    timeline.faults = {{.description = "killing n1", .began = before_start, .ended = Clock::now()},
                       {.description = "killing n3", .began = Clock::now() + 1s, .ended = Clock::now() + 2s}};
    timeline.recovered = Clock::now();
    const Judgement early = verdict();
    ASSERT_EQ(outcome_of(early), "inconclusive too-little-evidence");
    EXPECT_THAT(early.worst()->message, HasSubstr("fewer than 10 writes succeeded before the first fault"));
    EXPECT_THAT(early.worst()->message, HasSubstr("no operation was attempted while killing n3"));
    EXPECT_THAT(early.worst()->message, Not(HasSubstr("killing n1")));

    begin_task();
    store.plant(Bug::refuses_writes);
    store.await_calls(100);
    timeline.recovered = Clock::now();
    EXPECT_FALSE(validator->await_successes(100ms, {}));
    const Judgement late = verdict();
    ASSERT_EQ(outcome_of(late), "inconclusive too-little-evidence");
    EXPECT_THAT(late.worst()->message,
                HasSubstr("10 writes succeeded after recovery (commonest error: refused)"));
}

Json longest_outage_in(const Judgement& judgement) {
    const Json& outages = judgement.figures["outages"];
    return *std::max_element(outages.begin(), outages.end(), [](const Json& one, const Json& other) {
        return one["duration_ms"] < other["duration_ms"];
    });
}

TEST_F(LiveValidatorTest, ReadsThatWorkDoNotHideAnOutageOfWrites) {
    configure({"budget.outage=300ms"});
    const Judgement judgement = task_with(Bug::refuses_writes, 1s);
    ASSERT_EQ(outcome_of(judgement), "fail outage");
    EXPECT_THAT(judgement.worst()->message, testing::StartsWith("writes were down for"));
    EXPECT_GE(judgement.figures["longest_outage_ms"], 1000);
    EXPECT_LT(judgement.figures["longest_outage_ms_by_operation"]["read"],
              judgement.figures["longest_outage_ms"]);
    for (const Json& during : judgement.figures["during_faults"]) {
        EXPECT_GT(during["attempts"], 0);
        EXPECT_EQ(during["successes"] > 8, during["operation"] == "read") << during;
    }
}

TEST_F(LiveValidatorTest, ShardsThatWorkDoNotHideOneThatDoesNot) {
    sharded = true;
    configure({"budget.outage=300ms"});
    const Judgement judgement = task_with(Bug::refuses_odd_shard, 1s);
    ASSERT_EQ(outcome_of(judgement), "fail outage");
    EXPECT_EQ(longest_outage_in(judgement)["shard"], "odd");
}

TEST_F(LiveValidatorTest, AShardThatStaysSilentAfterRecoveryIsNoPassEvenWithinTheBudget) {
    sharded = true;
    configure({});
    begin_task();
    fault(Bug::none);
    store.plant(Bug::refuses_odd_shard);
    timeline.recovered = Clock::now() + 50ms;
    sleep_for(100ms);
    EXPECT_FALSE(validator->await_successes(1s, {}));
    const Judgement judgement = validator->verdict(timeline, {});
    EXPECT_EQ(judgement.verdict(), Verdict::inconclusive);
    EXPECT_THAT(judgement.worst()->message, HasSubstr("s of odd succeeded after recovery"));
}

TEST_F(LiveValidatorTest, AnOutageAfterHealingCountsEvenIfItNeverEnds) {
    configure({"budget.outage=300ms"});
    begin_task();
    fault(Bug::none);
    ASSERT_TRUE(validator->await_successes(60s, {}));
    store.plant(Bug::refuses_everything);
    sleep_for(1500ms);
    const Judgement judgement = verdict();
    ASSERT_EQ(outcome_of(judgement), "fail outage");
    EXPECT_EQ(longest_outage_in(judgement)["after_healing"], true);
    EXPECT_EQ(longest_outage_in(judgement)["open"], true);
}

TEST_F(LiveValidatorTest, JudgesASequence) {
    configure({}, "monotonic");
    EXPECT_EQ(outcome_of(task_with(Bug::none)), "pass");
    EXPECT_TRUE(saved_history_holds(history::Model::monotonic));
    EXPECT_EQ(outcome_of(task_with(Bug::repeats_numbers)), "fail duplicate");
    EXPECT_FALSE(saved_history_holds(history::Model::monotonic));
}

TEST_F(LiveValidatorTest, AClientThatThrowsIsAnErrorOfTheHarness) {
    configure();
    begin_task();
    store.plant(Bug::throws);
    EXPECT_FALSE(validator->await_successes(60s, {}));
    EXPECT_EQ(outcome_of(verdict()), "error validator-error");
}

TEST_F(LiveValidatorTest, PinnedRoutingUsesEveryNodeAndNoOtherRoute) {
    configure({"client.routing=pinned"});
    task_with(Bug::none);
    EXPECT_THAT(store.calls_by_node(),
                ElementsAre(testing::Key("n1"), testing::Key("n2"), testing::Key("n3")));
}

TEST_F(LiveValidatorTest, OldHistoriesMakeRoomUnlessTheirTaskFailed) {
    configure({"history.max.size=1k"});
    task_with(Bug::forgets_writes);
    task_with(Bug::none);
    task_with(Bug::none);
    EXPECT_TRUE(fs::exists(history_of(1)));
    EXPECT_FALSE(fs::exists(history_of(2)));
    EXPECT_TRUE(fs::exists(history_of(3)));
}

}  // namespace
}  // namespace failover::workload
