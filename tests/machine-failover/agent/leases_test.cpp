#include <csignal>
#include <future>

#include <fmt/core.h>

#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class Leases : public testing::Test {
protected:
    void SetUp() override {
        node.start_agent(ticker_service("db") + R"(<property name="cluster.name" value="staging"/>)");
        node.agent().start_service("db");
        ASSERT_TRUE(ticks(node, "db"));
    }
    void inject(const std::string& id, const std::string& type, Duration lease) {
        ASSERT_TRUE(node.apply(id, type, {{"service", "db"}}, lease).proven);
    }
    ProgramRun heal_command() {
        return run_program(
            node.inside({.argv = {built_program("machine-failover"), "heal", "--config", node.config()}}));
    }
    // "EVENT by WHOM" for each entry about fault `id`.
    Strings audited(const std::string& id) {
        Strings events;
        for (const std::string& line : split(read_file(node.dir / "state/audit.jsonl"), '\n')) {
            if (const Json entry = Json::parse(line); entry.value("id", "") == id) {
                events.push_back(fmt::format("{} by {}", entry.value("event", ""), entry.value("by", "")));
            }
        }
        return events;
    }

    Testbed bed;
    TestNode& node = bed[0];
};

TEST_F(Leases, AFaultHealsWhenItsLeaseRunsOutAndNeverComesBack) {
    inject("a", "PauseProcess", 300ms);
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_THROW(node.agent().renew("a", 60s), FaultEnded);
    EXPECT_THROW(inject("a", "PauseProcess", 60s), FaultEnded);
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_TRUE(node.agent().heal("a").proven);
}

TEST_F(Leases, RepeatingARequestOnlyRenewsIt) {
    inject("a", "PauseProcess", 10min);
    inject("a", "PauseProcess", 30min);
    ASSERT_EQ(node.agent().list().size(), 1U);
    EXPECT_GT(node.agent().list()[0].lease_left, 20min);
    node.agent().renew("a", 50min);
    EXPECT_GT(node.agent().list()[0].lease_left, 40min);
    EXPECT_THROW(inject("a", "KillProcess", 60s), AgentRefused);
    EXPECT_THROW(node.agent().renew("unknown", 60s), AgentRefused);
    EXPECT_TRUE(node.agent().heal("a").proven);
    EXPECT_THAT(audited("a"),
                ElementsAre("applying by 10.77.0.254", "applied by 10.77.0.254", "healed by 10.77.0.254"));
}

TEST_F(Leases, RacingCopiesOfARequestApplyItOnce) {
    std::vector<std::future<void>> copies(8);
    for (auto& copy : copies) {
        copy = std::async(std::launch::async, [&] { inject("a", "KillProcess", 60s); });
    }
    for (auto& copy : copies) {
        copy.get();
    }
    EXPECT_EQ(audited("a").size(), 2U);
}

TEST_F(Leases, ARequestThatArrivesAfterItsHealIsNotApplied) {
    EXPECT_TRUE(node.agent().heal("late").proven);
    EXPECT_THROW(inject("late", "KillProcess", 60s), FaultEnded);
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, TheWatchdogHealsForADeadAgentWithoutItsFileAndThenLeaves) {
    inject("a", "CrashLoop", 60s);
    node.agent().renew("a", 2s);
    node.kill_agent();
    fs::remove(node.config());
    EXPECT_TRUE(wait_for([&] { return node.hidden_processes("watchdog").empty(); }, 30s));
    EXPECT_THAT(audited("a"), Contains("healed by watchdog"));
    EXPECT_THAT(node.hidden_processes("helper"), IsEmpty());
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, TheAgentReplacesADeadWatchdogAndHealsForAFrozenOne) {
    const ProcessId first = node.hidden_processes("watchdog").at(0);
    send_signal(first, SIGKILL);
    ASSERT_TRUE(
        wait_for([&] { return !is_alive(first) && !node.hidden_processes("watchdog").empty(); }, 20s));
    inject("a", "PauseProcess", 60s);
    send_signal(node.hidden_processes("watchdog").at(0), SIGSTOP);
    node.agent().renew("a", 100ms);
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, ANewAgentTakesOverTheFaultsInForce) {
    inject("a", "KillProcess", 60s);
    node.restart_agent();
    EXPECT_EQ(node.agent().list().at(0).type, "KillProcess");
    EXPECT_TRUE(stands_still(node, "db"));
    EXPECT_TRUE(node.agent().heal("a").proven);
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, HealAllUndoesEverything) {
    inject("a", "PauseProcess", 60s);
    inject("b", "KillProcess", 60s);
    const auto healed = node.agent().heal_all();
    EXPECT_EQ(std::ranges::count_if(healed, [](const HealedFault& fault) { return fault.proof.proven; }), 2);
    EXPECT_THAT(node.agent().list(), IsEmpty());
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, SigtermHealsEverything) {
    inject("a", "PauseProcess", 10min);
    node.agent_process().signal(SIGTERM);
    EXPECT_EQ(node.agent_process().wait(20s), 0);
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Leases, TheHealCommandNeedsNoAgent) {
    inject("a", "KillProcess", 10min);
    node.kill_agent();
    const ProgramRun run = heal_command();
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("healed KillProcess a"));
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_THAT(heal_command().out, HasSubstr("no fault is in force"));
}

TEST_F(Leases, AHealThatFailsIsLoudAndIsTriedAgain) {
    fs::create_directory(node.dir / "home");
    node.start_agent(R"(<service name="other" dir="home"><run>exec sleep 600</run></service>)");
    node.agent().start_service("other");
    ASSERT_TRUE(node.apply("a", "KillProcess", {{"service", "other"}}).proven);
    fs::remove(node.dir / "home");

    EXPECT_FALSE(node.agent().heal("a").proven);
    EXPECT_FALSE(node.agent().heal_all().at(0).proof.proven);
    EXPECT_THAT(node.agent().list().at(0).error, HasSubstr("home is not a directory"));
    const ProgramRun run = heal_command();
    EXPECT_EQ(run.status, 4) << run;
    EXPECT_THAT(run.out, HasSubstr("NOT HEALED KillProcess a"));

    fs::create_directory(node.dir / "home");
    EXPECT_TRUE(wait_for([&] { return node.agent().list().empty(); }, 20s));
    EXPECT_TRUE(node.service("other").running);
}

TEST_F(Leases, AClaimKeepsOthersFromInjectingButNotFromHealing) {
    const AgentClient owner(node.endpoint());
    owner.claim("the nightly run", 60s);
    EXPECT_THAT(node.refusal("PauseProcess", {{"service", "db"}}), HasSubstr("claimed by the nightly run"));
    EXPECT_THROW(node.agent().claim("another", 60s), AgentRefused);
    node.agent().release();
    EXPECT_EQ(node.agent().status().claimed_by, "the nightly run");
    EXPECT_TRUE(owner.apply({"a", "PauseProcess", 60s, {{"service", "db"}}}).proven);
    EXPECT_TRUE(node.agent().heal("a").proven);

    owner.release();
    node.agent().claim("another", 100ms);
    EXPECT_TRUE(wait_for([&] { return node.agent().status().claimed_by.empty(); }, 20s));
    EXPECT_NO_THROW(owner.claim("the nightly run", 60s));
}

TEST_F(Leases, AnotherClustersCampaignIsRefused) {
    AgentEndpoint endpoint = node.endpoint();
    endpoint.cluster = "production";
    EXPECT_THROW(AgentClient(endpoint).claim("a run", 60s), AgentRefused);
    EXPECT_THROW(AgentClient(endpoint).apply({"a", "KillProcess", 60s, {{"service", "db"}}}), AgentRefused);
    endpoint.cluster = "staging";
    EXPECT_NO_THROW(AgentClient(endpoint).claim("a run", 60s));
}

}  // namespace
}  // namespace failover
