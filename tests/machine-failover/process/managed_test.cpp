#include <csignal>
#include <future>
#include <set>

#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class ManagedService : public testing::Test {
protected:
    void start(const std::string& attributes = {}) {
        node.start_agent(ticker_service("db", attributes));
        first_pid = node.agent().start_service("db").pid.value();
        ASSERT_TRUE(ticks(node, "db"));
    }
    void inject(const std::string& id, const std::string& type, FaultParameters params = {}) {
        params["service"] = "db";
        proof = node.apply(id, type, params);
        ASSERT_TRUE(proof.proven) << proof;
    }
    void heal(const std::string& id) {
        proof = node.agent().heal(id);
        ASSERT_TRUE(proof.proven) << proof;
    }

    Testbed bed;
    TestNode& node = bed[0];
    int first_pid = 0;
    Proof proof;
};

TEST_F(ManagedService, PauseFreezesItAndItsChildUntilHealed) {
    start();
    inject("a", "PauseProcess");
    EXPECT_TRUE(stands_still(node, "db"));
    EXPECT_THAT(proof.evidence["stopped"], Contains(first_pid));
    heal("a");
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_EQ(node.service("db").pid, first_pid);
    EXPECT_FALSE(proof.evidence.contains("lapsed"));
}

TEST_F(ManagedService, APauseThatSomethingElseEndedSaysSo) {
    start();
    inject("a", "PauseProcess");
    send_signal(identify_process(first_pid).value(), SIGCONT);
    heal("a");
    EXPECT_TRUE(proof.evidence.contains("lapsed")) << proof;
}

TEST_F(ManagedService, KillGivesItNoChanceToCleanUp) {
    start();
    inject("a", "KillProcess");
    EXPECT_TRUE(stands_still(node, "db"));
    EXPECT_FALSE(fs::exists(node.dir / "db.clean"));
    EXPECT_EQ(node.service("db").exit_status, 128 + SIGKILL);
    EXPECT_THROW(node.agent().start_service("db"), AgentRefused);
    heal("a");
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_NE(node.service("db").pid, first_pid);
}

TEST_F(ManagedService, StopLetsItCleanUpEvenWhilePaused) {
    start();
    inject("pause", "PauseProcess");
    inject("stop", "StopProcess");
    EXPECT_EQ(proof.evidence["clean"], true);
    EXPECT_TRUE(fs::exists(node.dir / "db.clean"));
    EXPECT_TRUE(stands_still(node, "db"));
    heal("stop");
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(ManagedService, StopKillsWhatIgnoresItAfterTheGracePeriod) {
    node.start_agent(R"(<service name="db"><run>trap '' TERM; touch deaf; sleep 600</run></service>)");
    node.agent().start_service("db");
    ASSERT_TRUE(wait_for([&] { return fs::exists(node.dir / "deaf"); }, 20s));
    inject("a", "StopProcess", {{"grace", "200ms"}});
    EXPECT_EQ(proof.evidence["clean"], false);
    EXPECT_EQ(node.service("db").exit_status, 128 + SIGKILL);
}

TEST_F(ManagedService, RestartLeavesANewProcessAndNothingInForce) {
    start();
    inject("a", "RestartProcess", {{"mode", "kill"}});
    EXPECT_FALSE(fs::exists(node.dir / "db.clean"));
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_NE(node.service("db").pid, first_pid);
    inject("b", "RestartProcess");
    EXPECT_TRUE(fs::exists(node.dir / "db.clean"));
    EXPECT_THAT(node.agent().list(), IsEmpty());
    EXPECT_THROW(inject("b", "RestartProcess"), FaultEnded);
}

TEST_F(ManagedService, CrashLoopKeepsKillingUntilHealed) {
    start();
    inject("a", "CrashLoop", {{"up", "100ms"}, {"down", "20ms"}});
    std::set<std::string> lives;
    EXPECT_TRUE(
        wait_for([&] { return lives.insert(read_file(node.dir / "db.pid")), lives.size() > 5; }, 60s));
    heal("a");
    EXPECT_GE(proof.evidence["kills"], 3);
    const auto survivor = node.service("db").pid;
    sleep_for(400ms);
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_EQ(node.service("db").pid, survivor);
}

TEST_F(ManagedService, TwoPausesHealIndependently) {
    start();
    inject("a", "PauseProcess");
    inject("b", "PauseProcess");
    heal("a");
    EXPECT_TRUE(stands_still(node, "db"));
    heal("b");
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(ManagedService, StartsOnlyWhenNoDownFaultHoldsIt) {
    start();
    inject("pause", "PauseProcess");
    inject("a", "KillProcess");
    inject("b", "StopProcess");
    heal("pause");
    heal("a");
    EXPECT_THAT(proof.evidence["still_down_by"], ElementsAre("b"));
    EXPECT_TRUE(stands_still(node, "db"));
    heal("b");
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(ManagedService, ASupervisedOneReturnsByItselfAfterAKillButNotAfterAStop) {
    start(R"(supervised="true")");
    inject("kill", "KillProcess");
    EXPECT_TRUE(ticks(node, "db"));
    heal("kill");
    EXPECT_EQ(proof.evidence["started_by_agent"], false);
    EXPECT_TRUE(proof.evidence.contains("in_force_ms")) << proof;
    inject("stop", "StopProcess");
    EXPECT_FALSE(ticks(node, "db", 1s));
    heal("stop");
    EXPECT_FALSE(proof.evidence.contains("in_force_ms")) << proof;
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(ManagedService, FaultsOnAServiceThatIsNotRunningAreRefused) {
    node.start_agent(ticker_service("db"));
    for (const char* type : {"PauseProcess", "KillProcess", "StopProcess", "RestartProcess", "CrashLoop"}) {
        EXPECT_THAT(node.refusal(type, {{"service", "db"}}),
                    HasSubstr("not running: it has not been started"));
    }
    EXPECT_THAT(node.agent().list(), IsEmpty());
}

TEST_F(ManagedService, OutlivesTheAgentAndIsFoundAgain) {
    start();
    node.restart_agent();
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_EQ(node.agent().start_service("db").pid, first_pid);
    EXPECT_GE(node.agent().resources().at("db").processes, 2);
}

// An agent that dies while starting it leaves a supervisor whose state has yet to appear.
TEST_F(ManagedService, AStartThatRacesAnEarlierOneJoinsIt) {
    start();
    const fs::path state = node.dir / "state/services/db.json";
    fs::rename(state, node.dir / "hidden");
    auto second = std::async(std::launch::async, [&] { return node.agent().start_service("db"); });
    EXPECT_TRUE(wait_for([&] { return node.hidden_processes("supervisor").size() > 1; }, 20s));
    fs::rename(node.dir / "hidden", state);
    EXPECT_EQ(second.get().pid, first_pid);
}

TEST_F(ManagedService, AStopThatTheAgentDidNotSurviveIsFinishedWithItsStragglers) {
    node.start_agent(R"(<service name="db" supervised="true"><run>
        trap 'setsid -f sh -c "touch straggles; exec sleep 600"' TERM; touch up; while :; do sleep 1; done
        </run></service>)");
    first_pid = node.agent().start_service("db").pid.value();
    ASSERT_TRUE(wait_for([&] { return fs::exists(node.dir / "up"); }, 20s));
    const auto stopping =
        std::async(std::launch::async, [&] { inject("a", "StopProcess", {{"grace", "60s"}}); });
    ASSERT_TRUE(wait_for([&] { return fs::exists(node.dir / "straggles"); }, 20s));
    node.kill_agent();
    stopping.wait();
    node.restart_agent();
    heal("a");
    EXPECT_NE(node.service("db").pid.value(), first_pid);
    EXPECT_EQ(node.hidden_processes("supervisor").size(), 1U);
}

TEST_F(ManagedService, IncludesAChildThatDetachedItself) {
    node.start_agent(R"(<service name="db"><run>
        (setsid sh -c 'echo $$ > p.tmp; mv p.tmp stray; exec sleep 600' &amp;); exec sleep 600</run></service>)");
    node.agent().start_service("db");
    ASSERT_TRUE(wait_for([&] { return fs::exists(node.dir / "stray"); }, 20s));
    const ProcessId stray = identify_process(std::stoi(read_file(node.dir / "stray"))).value();
    inject("a", "PauseProcess");
    EXPECT_TRUE(is_stopped(stray));
    inject("b", "KillProcess");
    EXPECT_FALSE(is_alive(stray));
}

TEST_F(ManagedService, RunsUnprivilegedWithItsLogUnderACap) {
    node.start_agent(R"(<service name="db" unprivileged="true" log="db.log" log.limit="64k">
        <run>head -c 1000000 /dev/zero; echo; id -u >/dev/stdout; exit 7</run></service>)");
    node.agent().start_service("db");
    ASSERT_TRUE(wait_for([&] { return tail_file(node.dir / "db.log", 1) == "65534"; }, 20s));
    EXPECT_TRUE(wait_for([&] { return node.service("db").exit_status == 7; }, 20s));
    EXPECT_LE(fs::file_size(node.dir / "db.log"), 65536U);
    EXPECT_LE(fs::file_size(node.dir / "db.log.1"), 65536U);
}

}  // namespace
}  // namespace failover
