#include <csignal>
#include <future>

#include <sys/mount.h>

#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class RebootTest : public testing::Test {
protected:
    void start_services(const Strings& names) {
        for (const std::string& name : names) {
            node.agent().start_service(name);
            ASSERT_TRUE(ticks(node, name));
        }
    }

    Testbed bed;
    TestNode& node = bed[0];
};

TEST_F(RebootTest, OnlyServicesThatStartAtBootReturn) {
    node.start_agent(ticker_service("auto") + ticker_service("manual", R"(boot="false" supervised="true")"));
    start_services({"auto", "manual"});
    const auto before = node.service("auto").pid;
    const Proof proof = node.apply("a", "Reboot", {{"downtime", "100ms"}});
    EXPECT_TRUE(proof.proven) << proof;
    EXPECT_TRUE(ticks(node, "auto"));
    EXPECT_NE(node.service("auto").pid, before);
    EXPECT_FALSE(ticks(node, "manual", 1s));
    EXPECT_THAT(node.agent().list(), IsEmpty());
}

TEST_F(RebootTest, AKilledServiceStaysDownThroughIt) {
    node.start_agent(ticker_service("db"));
    start_services({"db"});
    ASSERT_TRUE(node.apply("kill", "KillProcess", {{"service", "db"}}).proven);
    EXPECT_TRUE(node.apply("reboot", "Reboot", {{"downtime", "0"}}).proven);
    EXPECT_TRUE(stands_still(node, "db"));
    EXPECT_TRUE(node.agent().heal("kill").proven);
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(RebootTest, NeedsConsentAndOnARealHostACommand) {
    node.start_agent(ticker_service("db") + R"(<property name="safety.allow" value=""/>)");
    start_services({"db"});
    EXPECT_THAT(node.refusal("Reboot"), AllOf(HasSubstr("403"), HasSubstr("safety.allow")));
    EXPECT_TRUE(ticks(node, "db"));
    node.start_agent(R"(<service name="db" pidfile="db.pid"/>)");
    EXPECT_THAT(node.refusal("Reboot"), AllOf(HasSubstr("409"), HasSubstr("reboot.command")));
}

// The command only leaves a file, and the new boot id is a file mounted in this test's own /proc.
TEST_F(RebootTest, ARealHostsIsProvenOnlyByAnotherBootId) {
    node.start_agent(R"(<property name="reboot.command" value="touch ${conf.dir}/asked"/>)");
    EXPECT_FALSE(node.agent().apply({"ignored", "Reboot"}, {.timeout = 2s}).proven);
    ASSERT_TRUE(fs::remove(node.dir / "asked"));

    auto proof = std::async(std::launch::async, [&] { return node.apply("a", "Reboot"); });
    ASSERT_TRUE(wait_for([&] { return fs::exists(node.dir / "asked"); }, 20s));
    node.agent_process().signal(SIGTERM);
    ASSERT_EQ(node.agent_process().wait(20s), 0);
    write_file(node.dir / "boot_id", "second-boot\n");
    const char* const boot_id_file = "/proc/sys/kernel/random/boot_id";
    ASSERT_EQ(mount((node.dir / "boot_id").c_str(), boot_id_file, nullptr, MS_BIND, nullptr), 0);
    node.restart_agent();
    const Proof seen = proof.get();
    umount(boot_id_file);
    EXPECT_TRUE(seen.proven) << seen;
    EXPECT_EQ(seen.evidence.at("boot_id_after"), "second-boot");
}

TEST_F(RebootTest, ACommandThatFailsIsReported) {
    node.start_agent(R"(<property name="reboot.command" value="echo not allowed; exit 5"/>)");
    EXPECT_THAT([&] { node.apply("a", "Reboot"); },
                testing::ThrowsMessage<AgentUnreachable>(HasSubstr("status 5: not allowed")));
    EXPECT_THAT(node.agent().list(), IsEmpty());
}

}  // namespace
}  // namespace failover
