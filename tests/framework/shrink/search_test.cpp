// The search, against clusters that are only a rule about which schedules fail.
#include <failover/base/random.hpp>
#include <failover/shrink/search.hpp>
#include <tests/support/testing.hpp>

namespace failover::shrink {
namespace {

// The chance that a schedule fails, given its steps as they ran.
using Rule = std::function<double(const std::vector<Step>&)>;

Step step_of(const std::string& type, Duration at, const std::string& after = "") {
    return {{.id = type, .type = type, .target = "role:leader", .after = after, .at = at, .duration = 4s}};
}

// "p0" to "p19", a second apart, with `causes` in some of their places.
Round padded(const std::map<int, std::string>& causes) {
    Round round;
    for (int place = 0; place < 20; ++place) {
        round.steps.push_back(
            step_of(causes.contains(place) ? causes.at(place) : "p" + std::to_string(place), place * 1s));
    }
    return round;
}

const Step* find_step(const std::vector<Step>& steps, const std::string& type) {
    const auto found = std::ranges::find_if(steps, [&](const Step& step) { return step.plan.type == type; });
    return found == steps.end() ? nullptr : &*found;
}

Rule needing(const Strings& types, double chance = 1) {
    return [=](const std::vector<Step>& steps) {
        return std::ranges::all_of(types, [&](const auto& type) { return find_step(steps, type); }) ? chance
                                                                                                    : 0;
    };
}

class Model final : public Trials {
public:
    explicit Model(Rule rule, std::uint64_t seed = 1) : rule_(std::move(rule)), random_(seed) {}

    std::vector<Trial> run(const Schedule& schedule, int count, const std::string& /*purpose*/) override {
        Schedule ran = schedule;
        std::vector<Step> all;
        for (Round& round : ran) {
            play(round);
            all.insert(all.end(), round.steps.begin(), round.steps.end());
        }
        std::vector<Trial> results;
        for (; count > 0; --count) {
            results.push_back({++trials, random_.fraction() < rule_(all), ran, 10s});
        }
        return results;
    }

    void keep(const BestSchedule& answer) override { best = answer; }

    Strings types() const {
        Strings types;
        for (const Task& task : tasks_of(best.schedule)) {
            std::ranges::transform(task.actions, std::back_inserter(types), &PlannedAction::type);
        }
        return types;
    }

    int trials = 0;
    BestSchedule best;

private:
    // A step waits only for earlier ones, and throws if that one is gone.
    static void play(Round& round) {
        std::map<std::string, Duration> moments{{"", 0ms}};
        for (Step& step : round.steps) {
            moments[step.plan.id] = step.began = moments.at(step.plan.after) + step.plan.at;
            moments[step.plan.id + ".end"] = step.ended = step.began + *step.plan.duration;
            const Strings nodes =
                step.plan.target == "all" ? Strings{"n1", "n2", "n3"} : split(step.plan.target);
            step.landed = {step.plan.id, nodes, Strings(nodes.size())};
        }
    }

    Rule rule_;
    Random random_;
};

TEST(ShrinkSearch, FindsTheCausesWhereverTheyAreHidden) {
    for (int place = 0; place < 18; ++place) {
        Model model(needing({"a", "b", "c"}));
        EXPECT_EQ(search({padded({{place / 2, "a"}, {place + 1, "b"}, {19, "c"}})}, model, {}),
                  Ending::finished);
        EXPECT_THAT(model.types(), ElementsAre("a", "b", "c"));
        EXPECT_EQ(model.best.failures, 10);
        EXPECT_EQ(model.best.runs, 10);
    }
}

TEST(ShrinkSearch, NeedsFewTrialsForOneCause) {
    for (int place = 0; place < 20; ++place) {
        Model model(needing({"a"}));
        search({padded({{place, "a"}})}, model, {.times = 1});
        EXPECT_THAT(model.types(), ElementsAre("a"));
        EXPECT_LE(model.trials, 21);
    }
}

TEST(ShrinkSearch, KeepsAnEarlierTaskThatIsPartOfTheCause) {
    Schedule history;
    for (int round = 0; round < 400; ++round) {
        history.push_back({"", {step_of(round == 123 ? "a" : "p", 0s)}});
    }
    history.push_back(padded({{7, "b"}}));
    Model model(needing({"a", "b"}));
    search(history, model, {});
    EXPECT_THAT(model.types(), ElementsAre("a", "b"));
    EXPECT_EQ(model.best.schedule.size(), 2);
    EXPECT_LE(model.trials, 70);
}

TEST(ShrinkSearch, RepeatsCandidatesOfAnUncertainFailureAndTellsItsTrueRate) {
    int smallest = 0;
    int failures = 0;
    for (int seed = 0; seed < 40; ++seed) {
        Model model(needing({"a", "b"}, 0.5), seed);
        search({padded({{3, "a"}, {14, "b"}})}, model, {.budget = 10h});
        smallest += model.types().size() <= 3 ? 1 : 0;
        failures += model.best.failures;
    }
    EXPECT_GE(smallest, 36);
    EXPECT_NEAR(failures, 200, 30);
}

TEST(ShrinkSearch, GoesBackAfterAFlukeLostACause) {
    int right = 0;
    for (int seed = 0; seed < 40; ++seed) {
        Model model(
            [](const std::vector<Step>& steps) {
                return needing({"b", "c"})(steps) * (find_step(steps, "a") != nullptr ? 1 : 0.25);
            },
            seed);
        search({padded({{2, "a"}, {9, "b"}, {16, "c"}})}, model, {});
        right += model.types() == Strings{"a", "b", "c"} && model.best.failures == 10 ? 1 : 0;
    }
    EXPECT_GE(right, 37);
}

TEST(ShrinkSearch, NarrowsTargetsAndShortensWithAMargin) {
    Step cause = step_of("a", 7s);
    cause.plan.target = "all";
    cause.plan.duration = 16s;
    Model model([](const std::vector<Step>& steps) {
        return contains(steps[0].landed.nodes, "n2") && steps[0].plan.duration >= 1900ms ? 1 : 0;
    });
    search({{"", {cause}}}, model, {});
    const PlannedAction& plan = model.best.schedule.at(0).steps.at(0).plan;
    EXPECT_EQ(plan.target, "n2");
    EXPECT_EQ(plan.at, 0ms);
    EXPECT_EQ(plan.duration, 3s);
}

TEST(ShrinkSearch, BacksAwayFromAScheduleThatOnlySometimesFails) {
    Model model([](const std::vector<Step>& steps) { return steps[0].plan.duration >= 4s ? 1 : 0.6; });
    search({{"", {step_of("a", 0s)}}}, model, {});
    EXPECT_EQ(model.best.schedule.at(0).steps.at(0).plan.duration, 4s);
    EXPECT_EQ(model.best.failures, 10);
}

TEST(ShrinkSearch, KeepsTheTimingOfWhatIsLeftOfAChain) {
    Round round = padded({{4, "a"}, {9, "b"}});
    for (std::size_t index = 1; index < round.steps.size(); ++index) {
        round.steps[index].plan.after = round.steps[index - 1].plan.id;
        round.steps[index].plan.at = 1s;
    }
    Model model([](const std::vector<Step>& steps) {
        const Step* const a = find_step(steps, "a");
        const Step* const b = find_step(steps, "b");
        return a != nullptr && b != nullptr && b->began - a->ended == 1s ? 1 : 0;
    });
    search({round}, model, {});
    EXPECT_THAT(model.types(), ElementsAre("a", "b"));
}

TEST(ShrinkSearch, EndsWithinItsBudgetAndStillMeasures) {
    Model model(needing({"a", "b", "c"}));
    EXPECT_EQ(search({padded({{1, "a"}, {9, "b"}, {17, "c"}})}, model, {.budget = 150s, .times = 4}),
              Ending::out_of_time);
    EXPECT_LE(model.trials, 15);
    EXPECT_LT(model.types().size(), 20);
    EXPECT_EQ(model.best.runs, 4);
}

TEST(ShrinkSearch, SaysWhenNothingFailsAgain) {
    Model model(needing({"absent"}));
    EXPECT_EQ(search({padded({})}, model, {}), Ending::not_reproduced);
    EXPECT_EQ(model.trials, 10);
    EXPECT_EQ(model.best.exhibit, 0);
}

TEST(ShrinkSchedule, LeavesNoReferenceToADroppedAction) {
    const Round round{
        "",
        {{{.id = "a", .target = "role:leader", .at = 1s, .duration = 2s}, {"a", {"n1"}, {"leader"}}, 1s, 3s},
         {{.id = "b", .target = "same:a", .after = "elected:a", .until = "a.end"},
          {"b", {"n1"}, {"follower"}},
          2500ms,
          3s},
         {{.id = "skipped", .target = "same:a", .after = "a.end", .at = 1s}}}};
    const std::vector<PlannedAction> left = tasks_of(without_actions({round}, 0, 1)).at(0).actions;
    EXPECT_EQ(left.at(0), (PlannedAction{.id = "b",
                                         .target = "role:follower",
                                         .recorded_nodes = {"n1"},
                                         .at = 2500ms,
                                         .duration = 500ms}));
    EXPECT_EQ(left.at(1), (PlannedAction{.id = "skipped", .target = "role:leader", .at = 4s}));
}

}  // namespace
}  // namespace failover::shrink
