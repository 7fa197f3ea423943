#include <failover/base/random.hpp>
#include <failover/models/mutex.hpp>

#include "script.hpp"

namespace failover::models {
namespace {

Result judge_lock(const Strings& calls, bool together = false) {
    return judge_text(edn_of(calls, together), {.kind = ModelKind::mutex}).result;
}

TEST(Mutex, NamesASecondGrantAndOnlyItsCalls) {
    EXPECT_THAT(
        lines_of(judge_lock({"ok acquire", "ok release", "ok acquire", "fail release", "1 ok acquire"})),
        ElementsAre(testing::StartsWith("acquired while held"),
                    "client 0 acquired the lock, acknowledged (lines 5-6)",
                    "client 1 acquired the lock, acknowledged (lines 9-10)"));
}

TEST(Mutex, NamesAReleaseOfAFreeLock) {
    EXPECT_THAT(kinds_of(judge_lock({"ok release"})), ElementsAre("released-while-free"));
    EXPECT_THAT(kinds_of(judge_lock({"ok release", "ok acquire"}, true)), IsEmpty());
}

TEST(Mutex, AnUnknownReleaseExcusesOneGrant) {
    EXPECT_THAT(kinds_of(judge_lock({"ok acquire", "info release", "ok acquire"})), IsEmpty());
    EXPECT_THAT(kinds_of(judge_lock({"ok acquire", "info release", "ok acquire", "ok acquire"})),
                ElementsAre("acquired-while-held"));
}

bool some_order_alternates(const std::vector<Call>& calls, unsigned taken = 0, bool held = false) {
    Position deadline = history::never;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        if ((taken >> index & 1) == 0 && calls[index].ok()) {
            deadline = std::min(deadline, calls[index].completed);
        }
    }
    for (std::size_t index = 0; index < calls.size() && deadline != history::never; ++index) {
        const Call& call = calls[index];
        if ((taken >> index & 1) == 0 && call.completion != Completion::fail && call.invoked < deadline &&
            (call.name == "release") == held && some_order_alternates(calls, taken | 1U << index, !held)) {
            return true;
        }
    }
    return deadline == history::never;
}

// In the order of their completions. They mostly alternate, or nearly every history would fail.
std::vector<Call> random_lock_calls(Random& random) {
    std::vector<Call> open;
    std::vector<Call> calls;
    const std::uint64_t count = 2 + random.below(8);
    for (Position line = 1, begun = 0; calls.size() < count; ++line) {
        if (begun < count && (open.empty() || random.below(2) == 0)) {
            open.push_back(Call::named((begun++ % 2 == 0) == (random.below(5) > 0) ? "acquire" : "release"));
            open.back().invoked = line;
            continue;
        }
        std::swap(open[random.below(open.size())], open.back());
        calls.push_back(std::move(open.back()));
        open.pop_back();
        calls.back().completed = line;
        calls.back().completion = static_cast<Completion>(random.weighted({10, 1, 2}));
    }
    return calls;
}

TEST(Mutex, TheVerdictIsThatOfTryingEveryOrderAndTheWitnessFailsByItself) {
    Random random(5);
    int failures = 0;
    for (int round = 0; round < 4000; ++round) {
        std::vector<Call> calls = random_lock_calls(random);
        Mutex mutex;
        std::ranges::for_each(calls, [&](const Call& call) { mutex.add(call); });
        const Result result = mutex.conclude({});
        ASSERT_EQ(result.violations.empty(), some_order_alternates(calls)) << "round " << round;
        if (!result.violations.empty()) {
            ++failures;
            const Json& shown = result.violations[0].witness["operations"];
            std::erase_if(calls, [&](const Call& call) {
                return std::none_of(shown.begin(), shown.end(),
                                    [&](const Json& line) { return line["line"] == call.invoked; });
            });
            ASSERT_FALSE(some_order_alternates(calls)) << "round " << round;
        }
    }
    EXPECT_THAT(failures, testing::AllOf(testing::Gt(1000), testing::Lt(3000)));
}

}  // namespace
}  // namespace failover::models
