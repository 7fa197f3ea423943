// How a lab's start treats a service that exits, and a program that only a heal would need.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

FinishedRun start_supervised(Workspace& workspace, const std::string& parts, const std::string& timeout) {
    return workspace.run_config(
        "<property name='rounds' value='1'/><property name='action.provider' value='FileActionProvider'/>"
        "<property name='start.timeout' value='" +
        timeout + "'/><cluster lab='true'><service name='a' nodes='n1' supervised='true'>" + parts +
        "</service></cluster><action type='KillProcess' duration='10ms'/>");
}

TEST(LabStart, ASupervisedServiceThatExitsIsStartedAgain) {
    Workspace workspace;
    const FinishedRun run = start_supervised(
        workspace,
        "<start>echo >>tries; test $(wc -l &lt;tries) -gt 2 || exit 0; touch up; exec sleep 600</start>"
        "<ready>test -e up</ready>",
        "60s");
    EXPECT_EQ(run.events("fault_applied").size(), 1) << run;
}

TEST(LabStart, OneThatKeepsExitingIsGivenUpAtTheTimeOut) {
    Workspace workspace;
    const FinishedRun run =
        start_supervised(workspace, "<start>echo no quorum; exit 5</start><ready>false</ready>", "2s");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("did not come up in 2s"), HasSubstr("no quorum")));
}

TEST(LabStart, AMissingProgramIsNamedBeforeAnyFault) {
    Workspace workspace;
    for (const char* const parts : {"<start>no-such-tool</start><ready>false</ready>",
                                    "<start>sleep 600</start><rejoin>no-such-tool ${leader.name}</rejoin>",
                                    "<start>sleep 600</start><stop>exec no-such-tool</stop>"}) {
        const FinishedRun run = start_supervised(workspace, parts, "60s");
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr("no-such-tool"));
        EXPECT_THAT(run.events("fault_began"), IsEmpty());
    }
}

}  // namespace
}  // namespace failover
