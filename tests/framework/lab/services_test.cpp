// What a lab gives to its services, and what it says when they do not come up.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

std::string lab_of(const std::string& services) {
    return "<property name='rounds' value='1'/><property name='action.provider' value='FileActionProvider'/>"
           "<cluster lab='true'>" +
           services + "</cluster><action type='KillProcess' service='a' target='n2' duration='10ms'/>";
}

TEST(LabServices, RunInOrderOnTheirOwnNodesAndNeverAsRoot) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(lab_of(R"xml(
        <service name="b" nodes="n2" needs="a"><start>cat ../a/steps; touch up; exec sleep 600</start><ready>test -e up</ready></service>
        <service name="a" nodes="n1,n2" ordered="true">
          <file path="etc/me">
            ${node.name} ${node.index}
              ${n1.address}
          </file>
          <init>echo init >> steps</init>
          <init nodes="n2">test -e ../../n1/a/up</init>
          <start>
            cat etc/me steps
            echo "host $(hostname), n1 is $(getent ahostsv4 n1 | cut -d ' ' -f 1 | uniq), root $(id -u | grep -cx 0)"
            echo "routes out: $(ip route show default | wc -l)"
            sleep 0.2; echo started >> steps; touch up; exec sleep 600
          </start>
          <ready>test -e up</ready>
          <rejoin>echo rejoin >> steps</rejoin>
        </service>)xml") + "<property name='rounds' value='2'/>");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("nothing judges this run"));
    const std::string log = read_file(run.dir / "logs/n2/a.log");
    EXPECT_THAT(log, HasSubstr("n2 2\n  10.77.0.1\ninit\nhost n2, n1 is 10.77.0.1, root 0\nroutes out: 0\n"));
    EXPECT_THAT(log, HasSubstr("init\nstarted\nrejoin\n"));
    EXPECT_THAT(read_file(run.dir / "logs/n2/b.log"), HasSubstr("init\nstarted\n"));
}

TEST(LabServices, AMissingProgramIsNamed) {
    const FinishedRun run = Workspace().run_config(
        lab_of("<service name='a' nodes='n1,n2' port='1'><start>no-such-server</start></service>"));
    EXPECT_EQ(run.status, 3) << run;
    EXPECT_THAT(run.err, HasSubstr("no-such-server: not found"));
}

TEST(LabServices, OneThatExitsIsReportedWithItsLog) {
    const FinishedRun run = Workspace().run_config(
        lab_of("<service name='a' nodes='n1,n2' port='1'><start>sleep 600</start><start nodes='n2'>echo bad "
               "option; exit 5</start></service>"));
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("a on n2 exited with status 5"), HasSubstr("bad option")));
}

TEST(LabServices, ASecretInAQuotedLogIsConcealed) {
    setenv("FAILOVER_TEST_SECRET", "hunter2", 1);
    const FinishedRun run =
        Workspace().run_config(lab_of("<service name='a' nodes='n2' port='1'><start>echo bad "
                                      "${env.FAILOVER_TEST_SECRET}; exit 5</start></service>"));
    EXPECT_THAT(run.out, HasSubstr("bad ${env.FAILOVER_TEST_SECRET}")) << run;
}

TEST(LabServices, OneThatIsNeverReadyIsReportedWithItsLog) {
    const FinishedRun run = Workspace().run_config(
        "<property name='start.timeout' value='2s'/>" +
        lab_of("<service name='a' nodes='n1,n2' port='1'><start>echo stuck; sleep 600</start></service>"));
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("nothing listens on n1:1"), HasSubstr("stuck")));
}

TEST(LabServices, OneThatDoesNotStartAtBootNeverRecoversFromAReboot) {
    std::string config =
        single_redis_lab() +
        "<property name='recovery.timeout' value='3s'/><action type='Reboot' downtime='100ms'/>";
    Workspace workspace;
    EXPECT_EQ(workspace.run_config(config).status, 0);
    config.insert(config.find("port="), "boot='false' ");
    const FinishedRun run = workspace.run_config(config);
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "never-recovered");
}

TEST(Doctor, SaysWhichFaultsWork) {
    const ProgramRun run = run_failover({"doctor"});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, testing::ContainsRegex("Partition +available"));
}

}  // namespace
}  // namespace failover
