#include <csignal>

#include "hosts_fixture.hpp"

namespace failover {
namespace {

std::string short_lease() {
    return property("action.lease", "3s");
}

TEST_F(HostsBySsh, TheWorkerHealsAfterTheControllerIsKilled) {
    Subprocess& controller = start_pausing(ssh_campaign(long_pause + property("action.lease", "10m")));
    const std::ptrdiff_t files_before = std::distance(fs::directory_iterator(fleet.dir()), {});
    // As when a service manager ends the whole group.
    send_signal(running("gateway").at(0), SIGTERM);
    controller.signal(SIGKILL);
    EXPECT_TRUE(n1_resumes());
    EXPECT_TRUE(wait_for([] { return running("gateway").empty() && running("worker").empty(); }, 60s));
    EXPECT_EQ(std::distance(fs::directory_iterator(fleet.dir()), {}), files_before - 1)
        << "the gateway removes its folder";
}

TEST_F(HostsBySsh, TheLeaseHealsAfterTheWorkerIsKilledToo) {
    Subprocess& controller = start_pausing(ssh_campaign(long_pause + short_lease()));
    send_signal(running("worker").at(0), SIGKILL);
    controller.signal(SIGKILL);
    EXPECT_TRUE(wait_for([] { return running("gateway").empty(); }, 30s));
    EXPECT_TRUE(n1_resumes());
}

TEST_F(HostsBySsh, TheLeaseHealsAfterTheGatewayIsKilled) {
    Subprocess& controller =
        start_pausing(ssh_campaign(long_pause + short_lease() + property("action.timeout", "5s")));
    send_signal(running("gateway").at(0), SIGKILL);
    EXPECT_TRUE(n1_resumes());
    EXPECT_EQ(controller.wait(120s), 4) << "it could not see the fault healed";
}

TEST_F(HostsBySsh, TheLeaseHealsAfterTheLinkIsCut) {
    start_pausing(ssh_campaign(long_pause + short_lease()));
    fleet.shell("PATH=$PATH:/usr/sbin; ip link set n1 down");
    EXPECT_TRUE(n1_resumes());
}

TEST_F(RealHosts, TheLeaseHealsAfterTheLinkIsCut) {
    start_pausing(write_campaign(fleet, start_agents() + long_pause + short_lease()));
    fleet.shell("PATH=$PATH:/usr/sbin; ip link set n1 down");
    EXPECT_TRUE(n1_resumes());
}

TEST_F(HostsBySsh, HealUndoesWhatADeadCampaignLeft) {
    const fs::path file = ssh_campaign(long_pause + property("action.lease", "10m"));
    start_pausing(file);
    send_signal(running("worker").at(0), SIGKILL);
    expect_refusal({"doctor", file}, "PauseProcess is in force on n1", 2);

    const ProgramRun heal = run_failover({"heal", file});
    EXPECT_EQ(heal.status, 0) << heal;
    EXPECT_THAT(heal.out, HasSubstr("healed PauseProcess on n1"));
    EXPECT_FALSE(fleet.etcd_is_paused(0));
}

TEST_F(RealHosts, HealWarnsOfAServerThatIsDownWithNoFault) {
    const fs::path file = write_campaign(fleet, start_agents() + long_pause);
    EXPECT_THAT(run_failover({"heal", file}).err, Not(HasSubstr("no fault holds it down")));

    const ProcessId etcd = identify_process(std::stoi(read_file(fleet[1].dir / "etcd.pid"))).value();
    send_signal(etcd, SIGKILL);
    ASSERT_TRUE(wait_for([&] { return !is_alive(etcd); }, 30s));
    expect_refusal({"heal", file}, "no fault holds it down, but etcd on n2", 0);
}

TEST_F(RealHosts, HealExitsWith4WhenItCannotAndHealsTheRest) {
    const fs::path file = write_campaign(fleet, start_agents() + long_pause);
    ASSERT_TRUE(fleet[0].apply("a", "PauseProcess", {{"service", "etcd"}}).proven);
    expect_refusal({"run", file}, "PauseProcess is still in force on n1", 2);

    fleet[1].kill_agent();
    expect_refusal({"heal", file}, "could not heal any fault on n2", 4);
    EXPECT_FALSE(fleet.etcd_is_paused(0));

    fleet[1].restart_agent();
    ASSERT_TRUE(fleet[2].apply("b", "KillProcess", {{"service", "etcd"}}).proven);
    write_file(fleet[2].dir / "etcd.sh", "exit 1");
    expect_refusal({"heal", file}, "could not heal KillProcess on n3", 4);
}

}  // namespace
}  // namespace failover
