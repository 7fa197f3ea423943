#include "scripted.hpp"

namespace failover {
namespace {

using ScriptChecker = Scripted;

TEST_F(ScriptChecker, GivesRolesToTargets) {
    const FinishedRun ended =
        run(property("script.roles", R"(printf 'n1 follower\r\n\nidle/n2\twriter leader')") +
            "<action type='Script' inject='true' target='role:leader'/>");
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_EQ(ended.journal("injecting").at(0)["nodes"], Json({"n2"}));
    EXPECT_EQ(ended.journal("injecting").at(0)["roles"], Json({"leader"}));
}

TEST_F(ScriptChecker, FailsAClusterThatStaysUnhealthyAndSaysWhy) {
    expect_ending(property("script.checker", "! cat broken") + property("recovery.timeout", "300ms") +
                      "<action type='Script' inject='echo n2 lags >broken'/>",
                  1, "script.checker exited with status 1: n2 lags");
}

TEST_F(ScriptChecker, ThatMisbehavesIsNeverAPass) {
    const std::string brief = harmless + property("start.timeout", "1s");
    expect_ending(brief + property("script.checker", "sleep 600") + property("script.timeout", "200ms"), 2,
                  "script.checker did not end in 200ms");
    expect_ending(harmless + property("script.checker", "yes"), 4, "script.checker flooded its output");
    expect_ending(harmless + property("script.checker", "no-such-program"), 4, "no-such-program: not found");
    expect_ending(brief + property("script.roles", "echo n1 leader; echo n2 leader"), 2,
                  "more than one leader: n1, n2");
    expect_ending(harmless + property("script.roles", "echo PONG"), 4,
                  "script.roles answered 'PONG'; expected 'NODE ROLE...'");
    expect_ending(property("script.roles", "test ! -e cut || (echo n9 leader; touch asked)") +
                      "<action type='Script' inject='touch cut' prove='test -e asked' heal='rm cut'/>",
                  4, "script.roles answered 'n9 leader'");
}

using ScriptTool = Scripted;

TEST_F(ScriptTool, HearsOfTasksAndFaultsAndMayDieOfSigterm) {
    const FinishedRun ended = run(property("script.tool", "cat >heard") +
                                  "<action type='Script' inject='true' target='n2' heal='until grep -q "
                                  "fault_began heard; do sleep 0.02; done'/>");
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_EQ(records_in(workspace / "heard", "task_began").size(), 1);
    EXPECT_EQ(records_in(workspace / "heard", "fault_began").at(0)["nodes"], Json({"n2"}));
}

TEST_F(ScriptTool, ThatObjectsEndsTheCampaignAndHealsAtOnce) {
    expect_ending(
        property("script.tool", "until test -e cut; do sleep 0.02; done; echo the books differ; exit 1") +
            "<action type='Script' inject='touch cut' heal='rm cut' duration='5m'/>",
        1, "script.tool exited with status 1: the books differ");
    EXPECT_FALSE(fs::exists(workspace / "cut"));
}

TEST_F(ScriptTool, IsHeardAtTheEndAndIsNeverAPassIfItMisbehaves) {
    const std::string once_ready = "<action type='Script' inject='true' prove='rm ready'/>";
    write_script("audit.sh",
                 "trap 'echo audit failed; exit 1' TERM; touch ready; while :; do sleep 0.02; done");
    write_script("deaf.sh", "trap '' TERM; touch ready; sleep 600");
    expect_ending(once_ready + property("script.tool", "./audit.sh"), 1, "audit failed");
    expect_ending(once_ready + property("script.tool", "./deaf.sh") + property("script.timeout", "1s"), 4,
                  "script.tool did not end after SIGTERM in 1s");
    const std::string lasting = "<action type='Script' inject='true' duration='5m'/>";
    expect_ending(lasting + property("script.tool", "yes"), 4, "script.tool flooded its output");
    expect_ending(lasting + property("script.tool", "exit 2"), 4, "script.tool exited with status 2");
}

}  // namespace
}  // namespace failover
