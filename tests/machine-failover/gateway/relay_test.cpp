#include <fmt/core.h>

#include <failover/base/parallel.hpp>

#include "ssh_fixture.hpp"

namespace failover {
namespace {

TEST_F(SshGateway, RelaysAFaultOverOneLogin) {
    start_host();
    start_gateway(property("cluster.name", "staging"));
    const AgentStatus status = n1.status();
    EXPECT_EQ(status.node, "n1");
    EXPECT_EQ(status.cluster, "staging");
    EXPECT_TRUE(fs::is_empty(host.dir / "lib")) << "a look leaves nothing on the host";

    EXPECT_TRUE(pause("a").proven);
    EXPECT_TRUE(stands_still(host, "db"));
    EXPECT_EQ(n1.list().at(0).id, "a");
    n1.renew("a", 60s);
    EXPECT_TRUE(n1.heal("a").proven);
    EXPECT_TRUE(ticks(host, "db"));
    EXPECT_THROW(n1.renew("a", 60s), FaultEnded);

    const Strings log = split(read_file(host.dir / "sshd.log"), '\n');
    EXPECT_THAT(log, Contains(HasSubstr("Accepted publickey")).Times(1));
    EXPECT_THAT(read_file(host.dir / "lib/machine-failover/nodes/n1/audit.jsonl"),
                HasSubstr("127.0.0.1 through a gateway"));
    EXPECT_TRUE(wait_for([&] { return host.hidden_processes("watchdog").empty(); }, 20s));
}

TEST_F(SshGateway, RelaysRequestsSideBySide) {
    start_host();
    start_gateway();
    const Strings ids{"a", "b", "c", "d", "e", "f"};
    for (const Proof& proof : map_in_parallel(ids, [&](const std::string& id) { return pause(id); })) {
        EXPECT_TRUE(proof.proven) << proof;
    }
    EXPECT_EQ(n1.heal_all().size(), ids.size());
    EXPECT_TRUE(ticks(host, "db"));
}

TEST_F(SshGateway, ALeaseEndsAfterTheGatewayIsKilled) {
    start_host();
    start_gateway();
    ASSERT_TRUE(pause("a", 2s).proven);
    kill_gateway();
    EXPECT_TRUE(ticks(host, "db"));
}

TEST_F(SshGateway, ARenewalReplacesAKilledWatchdog) {
    start_host();
    start_gateway();
    ASSERT_TRUE(pause("a").proven);
    const ProcessId watchdog = host.hidden_processes("watchdog").at(0);
    send_signal(watchdog, SIGKILL);
    ASSERT_TRUE(wait_for([&] { return !is_alive(watchdog); }, 20s));
    n1.renew("a", 300ms);
    EXPECT_TRUE(ticks(host, "db"));
}

TEST_F(SshGateway, NetworkFaultsSpareTheSshPort) {
    start_host();
    start_gateway();
    ASSERT_TRUE(n1.apply({"down", "NetworkDown", 60s}).proven);
    EXPECT_FALSE(host.shell(fmt::format("ping -c 1 -W 0.3 {}", Testbed::address)).ok());
    start_gateway();  // so that the heal needs a new connection
    EXPECT_TRUE(n1.heal("down").proven);
    EXPECT_TRUE(host.shell(fmt::format("ping -c 1 -W 10 {}", Testbed::address)).ok());
}

TEST_F(SshGateway, LogsInAgainAfterTheHostHangsUp) {
    start_host();
    start_gateway();
    n1.status();
    ASSERT_TRUE(host.shell(fmt::format("ss -K state established sport = {}", Fleet::ssh_port)).ok());
    EXPECT_EQ(status_error(), "no error");
    EXPECT_THAT(split(read_file(host.dir / "sshd.log"), '\n'),
                Contains(HasSubstr("Accepted publickey")).Times(2));
}

TEST_F(SshGateway, OtherSettingsCannotDisplaceThoseThatAFaultNeeds) {
    start_host();
    start_gateway();
    ASSERT_TRUE(pause("a").proven);
    kill_gateway();
    gateway = &fleet.start_gateway(fleet.ssh_properties() + fleet.ssh_nodes());

    EXPECT_THAT(error_of([&] { n1.claim("another", 10s); }), HasSubstr("PauseProcess is still in force"));
    const ProgramRun heal = run_program(
        {.argv = {built_program("machine-failover"), "heal", "--config", fleet.dir() / "gateway.xml"}});
    EXPECT_EQ(heal.status, 0) << heal;
    EXPECT_THAT(heal.out, HasSubstr("healed PauseProcess a on n1"));
    EXPECT_TRUE(ticks(host, "db"));
    EXPECT_EQ(error_of([&] { n1.claim("another", 10s); }), "no error");
}

TEST_F(SshGateway, AClaimCoversTheHostUnderEveryName) {
    start_host();
    start_gateway(fmt::format(R"(<node name="alias" ssh="admin@{}:{}"/>)", host.address, Fleet::ssh_port));
    const AgentClient alias(fleet.through_gateway("alias"));
    n1.claim("the first", 60s);
    EXPECT_THAT(error_of([&] { alias.claim("the second", 60s); }), HasSubstr("claimed by the first"));
    EXPECT_EQ(error_of([&] { alias.claim("the first", 60s); }), "no error");
}

TEST_F(SshGateway, PassesOnItsConsentAndClusterName) {
    start_host();
    start_gateway(property("cluster.name", "staging"));
    EXPECT_THAT(error_of([&] { n1.apply({"a", "WipeData", 5s, {{"service", "db"}}}); }),
                HasSubstr("safety.allow does not list it"));
    AgentEndpoint production = n1.endpoint();
    production.cluster = "production";
    EXPECT_THAT(error_of([&] { AgentClient(production).claim("x", 5s); }),
                HasSubstr("cluster.name is 'staging'"));
    EXPECT_FALSE(fleet.was_faulted());

    start_gateway(property("safety.allow", "Reboot") + property("reboot.command", "true"));
    EXPECT_EQ(n1.status().obstacle("Reboot"), "");
}

TEST_F(SshGateway, ARequestStaysData) {
    start_host();
    start_gateway();
    const std::string marker = fleet.dir() / "marker";
    const std::string text =
        fmt::format("'\"; touch {0}; $(touch {0}) `touch {0}`\n{{{{ 1 }}}} ${{x}}", marker);
    EXPECT_THAT(error_of([&] { n1.apply({"a", "PauseProcess", 5s, {{"service", text}}}); }),
                HasSubstr("service"));
    EXPECT_THAT(error_of([&] { n1.call("DELETE", "/faults/a;touch%20marker", {}, {}); }),
                HasSubstr("is not a name"));
    n1.claim(text, 60s);
    EXPECT_EQ(n1.status().claimed_by, text);
    EXPECT_FALSE(fs::exists(marker));
}

TEST_F(SshGateway, ServesOnlyItsNodes) {
    start_host();
    start_gateway();
    const AgentClient itself({.url = "http://127.0.0.1:9982", .token = n1.endpoint().token});
    EXPECT_EQ(itself.call("GET", "/status", {}, {}).at("nodes").at(0).at("road"), "ssh admin@10.77.0.1:2222");
    EXPECT_THAT(error_of([&] { itself.apply({"a", "NetworkDown", 1s}); }),
                HasSubstr("this agent is a gateway"));
    EXPECT_THAT(error_of([&] { AgentClient(fleet.through_gateway("n2")).status(); }),
                HasSubstr("unknown node 'n2'"));
    EXPECT_THAT(error_of([&] { AgentClient({.url = n1.endpoint().url, .token = "wrong"}).status(); }),
                HasSubstr("token"));
    EXPECT_THAT(read_file(host.dir / "sshd.log"), Not(HasSubstr("Accepted")));
}

TEST(GatewayFile, NamesTheLineOfAMistake) {
    const TempDir dir;
    const std::string node = R"(<node name="n1" salt="m1"/>)";
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {R"(<node name="n1"/>)", "needs ssh=, salt= or command="},
        {R"(<node name="n1" ssh="u@h" salt="m"/>)", "not both"},
        {R"(<node name="n1" ssh="@host"/>)", "is not user@host"},
        {R"(<node name="n1" ssh="u@h:70000"/>)", "is not user@host"},
        {R"(<node name="n1" ssh="u@fd00::1"/>)", "is not user@host"},
        {R"(<node name="n1" salt="web*"/>)", "is not the id of one minion"},
        {R"(<node name="n1" salt="a,b"/>)", "is not the id of one minion"},
        {node + node, "two nodes are called n1"},
        {node + R"(<service name="db"/>)", "needs exactly one of pidfile"},
        {node + R"(<service name="db" unit="db" nodes="n2"/>)", "unknown node 'n2'"},
        {node + R"(<service name="db" unit="a"/><service name="db" unit="b"/>)", "two services named db"},
    };
    for (const auto& [elements, message] : mistakes) {
        write_file(dir / "gateway.xml",
                   "<configuration>" + property("state.dir", "state") + elements + "</configuration>");
        const ProgramRun run = run_program(
            {.argv = {built_program("machine-failover"), "serve", "--config", dir / "gateway.xml"}});
        EXPECT_EQ(run.status, 3) << elements;
        EXPECT_THAT(run.err, ::testing::AllOf(HasSubstr("gateway.xml:2:"), HasSubstr(message)));
    }
}

}  // namespace
}  // namespace failover
