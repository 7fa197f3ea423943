// Faults that are installed but meet nothing, against real etcd.
#include "labs.hpp"

namespace failover {
namespace {

TEST(IdleFaults, FiltersThatMatchNothingAreInconclusive) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(etcd_lab() + R"(<task>
        <action type="NetworkDelay" target="role:leader" delay="2s" ports="2830" duration="1s"/>
        <action type="NetworkLoss" target="role:leader" percent="100" peers="10.77.0.99" duration="1s"/>
        <action type="BlockPort" target="role:leader" port="2397" duration="1s"/>
        <action type="NetworkDelay" target="role:leader" delay="1ms" ports="2380" duration="1s"/></task>)");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_EQ(run.result()["kind"], "no-contact");
    EXPECT_THAT(run.out, HasSubstr("ports"));
    const Json task = run.journal("finished").at(0);
    EXPECT_EQ(task["findings"].size(), 3) << task["findings"];
    for (const int idle : {0, 1, 2}) {
        EXPECT_EQ(task["actions"][idle]["contact"], 0);
    }
    EXPECT_GT(task["actions"][3]["contact"], 0);
}

TEST(IdleFaults, ARunThatToleratesOneNamesItsType) {
    std::string actions = "<action type='ResetConnections' target='n1' ports='2830'/>";
    for (int count = 0; count < 10; ++count) {
        actions += "<action type='PauseProcess' target='n2' duration='50ms'/>";
    }
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(etcd_lab() + set_key("rounds", "11") + set_key("task.period", "0") + actions);
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.result()["reason"], HasSubstr("1 inconclusive (ResetConnections on n1"));
    EXPECT_THAT(run.out, testing::ContainsRegex("ResetConnections +1 +1 +1"));
}

TEST(IdleFaults, AFaultOnAKilledServiceRaisesNoAlarm) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(etcd_lab() + R"(<task>
        <action id="kill" type="KillProcess" target="n2" duration="2s"/>
        <action type="ResetConnections" target="n2" after="kill" at="300ms"/>
        <action type="PauseProcess" target="n2" after="kill" duration="300ms"/>
        <action type="DiskSlow" target="n2" after="kill" duration="300ms"/>
        <action type="Partition" target="n2" after="kill" duration="300ms"/></task>)");
    EXPECT_EQ(run.status, 0) << run;
}

TEST(IdleFaults, AnOfferOfDnsFailureIsDroppedWhereNothingLooksUpNames) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(
        etcd_lab() + set_key("action.provider", "EnvironmentActionProvider,EtcdActionProvider") +
        set_key("policy", "RandomActionPolicy") + set_key("action.weight.DnsFailure", "100000") +
        set_key("action.duration", "300ms") + set_key("seed", "1"));
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(split(run.err, '\n'), Contains(HasSubstr("dropped from the offers: DnsFailure")).Times(1));
    EXPECT_EQ(run.result()["by_action"]["DnsFailure"]["idle"], 1);
}

TEST(DryRun, SaysWhyARealRunsPlansMayDiffer) {
    Workspace workspace;
    const fs::path file =
        workspace.configure(etcd_lab() + set_key("action.provider", "EnvironmentActionProvider"));
    const FinishedRun dry = workspace.run({"run", file, "--dry-run"});
    EXPECT_EQ(dry.status, 0) << dry;
    EXPECT_THAT(dry.err, testing::ContainsRegex("plans may differ.*ClockSkew"));
}

}  // namespace
}  // namespace failover
