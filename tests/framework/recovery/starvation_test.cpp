// When a cluster that did not recover is not blamed for it.
#include <failover/campaign/recovery.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

Finding after_stall(const std::string& kind, Duration stalled, Duration timeout) {
    Judgement recovery{{{Verdict::fail, kind, "it failed"}}};
    excuse_starved_recovery(recovery, stalled, timeout);
    return recovery.findings.at(0);
}

TEST(StarvedRecovery, IsInconclusiveAfterALongStall) {
    const Finding finding = after_stall("never-recovered", 56s, 2min);
    EXPECT_EQ(finding.verdict, Verdict::inconclusive);
    EXPECT_EQ(finding.kind, "controller-starved");
    EXPECT_THAT(finding.message, HasSubstr("starved of CPU for 56"));
}

Strings kinds_under_load(double load, Duration lasted) {
    Judgement judgement{
        {{Verdict::fail, "outage"}, {Verdict::fail, "never-recovered"}, {Verdict::fail, "lost-write"}}};
    excuse_overloaded_lab(judgement, load, lasted);
    Strings kinds;
    for (const Finding& finding : judgement.findings) {
        kinds.push_back(std::string(to_string(finding.verdict)) + ' ' + finding.kind);
    }
    return kinds;
}

TEST(OverloadedLab, ExcusesSlownessButNoLoss) {
    EXPECT_EQ(kinds_under_load(35, 2min),
              (Strings{"inconclusive lab-starved", "inconclusive lab-starved", "fail lost-write"}));
    const Strings failures{"fail outage", "fail never-recovered", "fail lost-write"};
    EXPECT_EQ(kinds_under_load(16, 2min), failures);
    EXPECT_EQ(kinds_under_load(35, 10s), failures);
}

TEST(StarvedRecovery, FailsAfterAShortStallOrWithDivergedCopies) {
    EXPECT_EQ(after_stall("never-recovered", 29s, 2min).verdict, Verdict::fail);
    EXPECT_EQ(after_stall("never-recovered", 9s, 2s).verdict, Verdict::fail);
    EXPECT_EQ(after_stall("replica-diverged", 2min, 2min).verdict, Verdict::fail);
}

}  // namespace
}  // namespace failover
