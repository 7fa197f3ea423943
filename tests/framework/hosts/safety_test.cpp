#include <csignal>

#include "hosts_fixture.hpp"

namespace failover {
namespace {

constexpr const char* wipe = R"(<action type="WipeData" target="n1"/>)";

TEST_F(RealHosts, AWrongTokenOrClusterNameIsRefused) {
    const fs::path file = write_campaign(fleet, start_agents() + long_pause);
    write_file(fleet.dir() / "wrong", "another-token");
    for (const char* const command : {"run", "heal", "doctor"}) {
        expect_refusal({command, file, "-D", "agent.token.file=" + (fleet.dir() / "wrong").string()},
                       "token");
        expect_refusal({command, file, "-D", "cluster.name=production"},
                       "belongs to cluster 'staging', and this campaign's cluster.name is 'production'");
    }
    expect_refusal({"run", file, "-D", "cluster.name="}, "belongs to cluster 'staging'");
    EXPECT_FALSE(fleet.was_faulted());
}

TEST_F(RealHosts, MoreThanAMinorityIsRefused) {
    const std::string cluster = start_agents();
    for (const std::string target : {"majority", "all", "n1,n2"}) {
        const std::string pause = R"(<action type="PauseProcess" target=")" + target + R"("/>)";
        expect_refusal({"run", write_campaign(fleet, cluster + pause)}, "not a minority");
    }
    EXPECT_FALSE(fleet.was_faulted());
}

TEST_F(RealHosts, ADestructiveFaultNeedsBothConsents) {
    expect_refusal({"run", write_campaign(fleet, start_agents() + wipe)}, "safety.allow does not name it");
    expect_refusal({"run", write_campaign(fleet, start_agents(property("safety.allow", "")) +
                                                     property("safety.allow", "WipeData") + wipe)},
                   "the agent's safety.allow does not list it");
    EXPECT_FALSE(fleet.was_faulted());
}

TEST_F(RealHosts, ASecondCampaignIsRefusedUntilTheFirstEnds) {
    const fs::path file = write_campaign(fleet, start_agents() + long_pause);
    Subprocess& first = start_pausing(file);
    expect_refusal({"run", file}, "claimed by the campaign with pid " + std::to_string(first.pid()));
    EXPECT_EQ(fleet[0].agent().list().size(), 1);

    first.signal(SIGTERM);
    EXPECT_EQ(first.wait(60s), 143);
    EXPECT_FALSE(fleet.etcd_is_paused(0));
    EXPECT_EQ(fleet[0].agent().status().claimed_by, "");
}

TEST_F(HostsBySsh, ASecondCampaignIsRefusedAndDisturbsNothing) {
    start_pausing(ssh_campaign(long_pause));
    expect_refusal({"run", ssh_campaign(long_pause)}, "claimed by the campaign with pid");
    expect_refusal({"run", ssh_campaign(long_pause + property("cluster.name", "other"))},
                   "claimed by the campaign with pid");
    EXPECT_TRUE(fleet.etcd_is_paused(0));
}

TEST_F(HostsBySsh, AStateDirectoryOfAnotherUserIsRefused) {
    const fs::path foreign = fleet.dir() / "foreign";
    fs::create_directory(foreign);
    give_to_unprivileged(foreign);
    expect_refusal({"run", ssh_campaign(long_pause), "-D", "remote.state.dir=" + foreign.string()},
                   "belongs to another user");
    EXPECT_TRUE(fs::is_empty(foreign));
}

TEST_F(HostsBySsh, ADryRunTouchesNothingAndItsReplayNeedsConsent) {
    const ProgramRun dry = run_failover({"run", ssh_campaign(isolate_then_kill), "--dry-run"});
    EXPECT_EQ(dry.status, 0) << dry;
    EXPECT_THAT(dry.out, HasSubstr("among n1, n2, n3"));
    EXPECT_THAT(dry.err, Not(HasSubstr("cannot reach")));

    const fs::path run_dir = fleet.dir() / "runs/latest";
    const Json planned = parse_json(split(read_file(run_dir / "tasks.jsonl"), '\n').at(0), "the journal");
    expect_refusal({"replay", run_dir, "--task", to_text(planned.at("timestamp"))}, "add --yes");
    expect_refusal({"run", ssh_campaign(wipe)}, "safety.allow does not name it");
    for (std::size_t index = 0; index < fleet.size(); ++index) {
        EXPECT_TRUE(fs::is_empty(fleet[index].dir / "lib"));
    }
}

}  // namespace
}  // namespace failover
