// How a hunt groups what it finds, and when finding nothing clears a system. No lab runs here.
#include <failover/hunt/hunt_report.hpp>
#include <failover/hunt/merge.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover::hunt {
namespace {

Find shrunk_to(const std::string& kind, const std::string& type, double seconds) {
    Find find{.kind = kind,
              .seconds = seconds,
              .run = "trials/1",
              .kinds = {kind},
              .faults = families_of({{.type = type}})};
    find.shrunk.emplace("trials/1-shrunk");
    return find;
}

TEST(HuntFinds, AreOneIfKindAndCauseAgree) {
    HuntRecord record{
        .finds = {shrunk_to("lost-write", "PowerLoss", 9), shrunk_to("lost-write", "StopProcess", 5),
                  shrunk_to("lost-write", "Partition", 7), shrunk_to("duplicate", "KillProcess", 8)}};
    record.join_alike();
    ASSERT_EQ(record.finds.size(), 3);
    EXPECT_EQ(record.finds[0].seconds, 5);
    EXPECT_EQ(record.finds[0].times_seen, 2);
}

TEST(HuntFinds, OneThatABusyMachineCanCauseCountsOnlyOnceConfirmed) {
    HuntRecord record{.verdicts = {{"pass", 1}},
                      .finds = {{.kind = "never-recovered"}},
                      .tried = {{"faults", {{"Partition", 1}}}}};
    EXPECT_EQ(record.exit_status(), 2);
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("no second lab has judged it"));
    record.finds[0].retried = true;
    EXPECT_EQ(record.exit_status(), 0);
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("NOT CONFIRMED: it did not show"));
    record.finds[0].confirmed = true;
    EXPECT_EQ(record.exit_status(), 1);
    EXPECT_EQ((HuntRecord{.verdicts = {{"pass", 1}}}.exit_status()), 2);
}

TEST(HuntFinds, AServerThatExitsInTwoLabsIsConfirmedAndIsNoHang) {
    const Find exited{.kind = "never-recovered", .kinds = {"never-recovered"}, .exited = true};
    const Find hung{.kind = "never-recovered", .kinds = {"never-recovered"}};
    HuntRecord record{.finds = {exited, hung, exited, hung}};
    record.join_alike();
    ASSERT_EQ(record.finds.size(), 2);
    EXPECT_TRUE(record.finds[0].counts());
    EXPECT_FALSE(record.finds[1].counts());
}

TEST(HuntFinds, AnUnconfirmedOneDoesNotHideItsKindUnderOtherFaults) {
    Find paused{.kind = "outage", .kinds = {"outage"}, .faults = {"silence"}};
    const Find slowed{.kind = "outage", .kinds = {"outage"}, .faults = {"DiskSlow"}};
    EXPECT_TRUE(paused.explains(paused));
    EXPECT_FALSE(paused.explains(slowed));
    paused.confirmed = true;
    EXPECT_TRUE(paused.explains(slowed));
}

TEST(HuntPage, KeepsAServersTextAsText) {
    const std::string page =
        hunt_page({.finds = {{.kind = "lost-write", .message = "<script>x</script>"}}}, "/");
    EXPECT_THAT(page, HasSubstr("&lt;script&gt;"));
    EXPECT_THAT(page, Not(HasSubstr("<script>")));
}

TEST(HuntFinds, TheReplayIsOfTheTrialIfTheShrunkScheduleHasOnlyPassedSince) {
    HuntRecord record{.finds = {shrunk_to("lost-write", "KillProcess", 1)}};
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("trials/1-shrunk\n"));
    record.finds[0].only_passed = true;
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("trials/1\n"));
}

HuntRecord clean_shard(std::int64_t shard) {
    return {.ending = "finished",
            .shard_count = 2,
            .shards = {shard},
            .verdicts = {{"pass", 9}},
            .tried = {{"faults", {{"Partition", 9}}}},
            .offered = {"Partition", "KillProcess"}};
}

TEST(HuntDoubts, TasksWithoutAVerdictClearNothing) {
    HuntRecord record = clean_shard(1);
    record.troubles = {{"no-contact", 20}, {"script-error", 3}};
    EXPECT_EQ(record.exit_status(), 0);
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("not tried: KillProcess"));

    HuntRecord never_judged = record;
    never_judged.spoilt["KillProcess"] = "script-error";
    EXPECT_THAT(never_judged.doubts(), ElementsAre(HasSubstr("no task with KillProcess was judged")));

    record.note_trouble("script-error", "script.validator exited");
    EXPECT_EQ(record.exit_status(), 2);
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("INCONCLUSIVE: 4 of 13 tasks had no verdict"));
    EXPECT_THAT(hunt_summary(record, "."), HasSubstr("script.validator exited"));
}

HuntRecord merged(const std::vector<HuntRecord>& parts) {
    const Workspace workspace;
    std::vector<fs::path> dirs;
    for (const HuntRecord& part : parts) {
        fs::create_directory(dirs.emplace_back(workspace / std::to_string(dirs.size())));
        part.save(dirs.back());
    }
    return merge_hunts(dirs, workspace / "merged");
}

TEST(HuntMerge, PassesOnlyIfEveryShardIsThereAndPassed) {
    const HuntRecord first = clean_shard(1);
    EXPECT_EQ(merged({first, clean_shard(2)}).exit_status(), 0);
    EXPECT_EQ(merged({merged({first}), clean_shard(2)}).exit_status(), 0);

    HuntRecord again = first;
    again.seed = 7;
    EXPECT_THAT(merged({first, again}).doubts(), ElementsAre("1 of 2 shards are not in this result"));
    HuntRecord empty = clean_shard(2);
    empty.tried.clear();
    EXPECT_THAT(merged({first, empty}).doubts(), ElementsAre(HasSubstr("no task with a fault was judged")));
    EXPECT_EQ(merged({merged({empty}), first}).exit_status(), 2);
    HuntRecord killed = clean_shard(2);
    killed.ending = "running";
    EXPECT_EQ(merged({first, killed}).exit_status(), 2);
}

TEST(HuntMerge, RefusesACopyAndAnotherHunt) {
    const HuntRecord first = clean_shard(1);
    const auto refusal_of = [&](const HuntRecord& other) {
        return input_error_of([&] { merged({first, other}); });
    };
    EXPECT_THAT(refusal_of(first), HasSubstr("the same result"));
    EXPECT_THAT(refusal_of({.shards = {1}}), HasSubstr("different hunts"));
    EXPECT_THAT(refusal_of({.system = "redis"}), HasSubstr("a script's system and in redis"));
}

}  // namespace
}  // namespace failover::hunt
