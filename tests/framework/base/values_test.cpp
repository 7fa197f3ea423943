#include <failover/base/random.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

TEST(Durations, ReadEveryUnit) {
    EXPECT_EQ(parse_duration("250"), 250ms);
    EXPECT_EQ(parse_duration("1.5s"), 1500ms);
    EXPECT_EQ(parse_duration(" 2 M "), 2min);
    EXPECT_EQ(parse_duration("7d"), 168h);
    for (const Duration duration : {0ms, 1ms, 1500ms, Duration(90s), Duration(48h)}) {
        EXPECT_EQ(parse_duration(format_duration(duration)), duration);
    }
}

TEST(Durations, RefuseNonsense) {
    for (const char* const text : {"", "s", "-1s", "5 parsecs", "1e400", "nan", "99999999999999999999d"}) {
        EXPECT_THROW(parse_duration(text), InputError) << text;
    }
}

TEST(SeededRandom, GivesTheNumbersThatTheStandardFixes) {
    Random random(5489);
    for (int skipped = 1; skipped < 10000; ++skipped) {
        random.next();
    }
    EXPECT_EQ(random.next(), 9981545732273789042U);
}

TEST(SeededRandom, FollowsWeights) {
    Random random(1);
    std::vector<int> counts(3);
    for (int draw = 0; draw < 4000; ++draw) {
        ++counts[random.weighted({1, 0, 3})];
    }
    EXPECT_NEAR(counts[0], 1000, 100);
    EXPECT_EQ(counts[1], 0);
}

TEST(Commands, QuotedTextStaysText) {
    const std::string text = "it's $(false) `x`; \"y\"";
    EXPECT_EQ(run_command(shell_command("printf %s " + shell_quote(text)), 10s).output, text);
}

TEST(Commands, EndAtTheirDeadline) {
    const CommandResult result = run_command(shell_command("sleep 600"), 50ms);
    EXPECT_EQ(result.describe(), "timed out");
}

TEST(Commands, ReportStatusAndOutput) {
    EXPECT_EQ(run_command(shell_command("echo no >&2; exit 3"), 10s).describe(), "exited with status 3: no");
}

}  // namespace
}  // namespace failover
