// A fault ends, or stays on record, wherever the healer runs and whatever has changed or died meanwhile.
#include <csignal>

#include <fmt/core.h>

#include <failover/base/database.hpp>
#include <tests/machine-failover/support/ticker.hpp>

#include "fixture.hpp"

namespace failover::wire {
namespace {

// The agent is stopped first, or it would start another watchdog.
void kill_agent_and_watchdog(TestNode& node) {
    node.kill_agent();
    for (const ProcessId& watchdog : node.hidden_processes("watchdog")) {
        send_signal(watchdog, SIGKILL);
        ASSERT_TRUE(wait_for([&] { return !is_alive(watchdog); }, 10s));
    }
}

// `machine-failover heal` for the node, behind the command `wrapper`.
ProgramRun run_heal(const TestNode& node, Strings wrapper = {}) {
    wrapper.insert(wrapper.end(), {built_program("machine-failover"), "heal", "--config", node.config()});
    return run_program({.argv = wrapper});
}

void replace_in_agent_file(const TestNode& node, const std::string& old_text, const std::string& new_text) {
    std::string text = read_file(node.config());
    write_file(node.config(), text.replace(text.find(old_text), old_text.size(), new_text));
}

void forget_sites(const TestNode& node) {
    Database(node.dir / "state/ledger.db")
        .run_script(
            "ALTER TABLE faults DROP site; ALTER TABLE faults DROP lease_end;"
            "UPDATE faults SET record = json_remove(record, '$.kernel_lease')");
}

std::string renewal_error(const TestNode& node, const std::string& id) {
    try {
        node.agent().renew(id, 60s);
    } catch (const FaultEnded& error) {
        return error.what();
    }
    return "renewed";
}

TEST_F(Network, HealEntersTheAgentsNetworkNamespace) {
    apply("cut", "Partition", {{"peers", peer.address}});
    kill_agent_and_watchdog(node);
    const ProgramRun run = run_heal(node, {"unshare", "--net"});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, Not(HasSubstr("lapsed")));
    EXPECT_EQ(tables(), "");
    EXPECT_TRUE(reaches(peer, self));
}

TEST_F(Network, HealFindsTheTableOfAnEntryWithNoSite) {
    apply("cut", "BlockPort", {{"service", "db"}});
    kill_agent_and_watchdog(node);
    forget_sites(node);
    replace_in_agent_file(node, R"(name="db")", R"(name="store")");
    const ProgramRun run = run_heal(node);
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_EQ(tables(), "");
}

TEST_F(Network, HealRefusesAndKeepsWhatItsNamespacesCannotReach) {
    node.start_agent(ticker_service("db"));
    node.agent().start_service("db");
    apply("cut", "Partition", {{"peers", peer.address}});
    apply("pause", "PauseProcess", {{"service", "db"}});
    kill_agent_and_watchdog(node);

    const ProgramRun blind = run_heal(node, {"unshare", "--net", "--pid", "--fork", "--mount-proc"});
    EXPECT_EQ(blind.status, 4) << blind;
    EXPECT_THAT(split(blind.out, '\n'),
                ElementsAre(AllOf(HasSubstr("NOT HEALED"), HasSubstr("pid namespace")),
                            AllOf(HasSubstr("NOT HEALED"), HasSubstr("network namespace"))));
    EXPECT_TRUE(is_cut(peer, self));

    const ProgramRun same_files = run_heal(node, {"unshare", "--mount"});
    EXPECT_EQ(same_files.status, 0) << same_files;
    EXPECT_EQ(tables(), "");
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Network, HealRefusesWhereTheServicesDirectoryIsAnother) {
    fs::create_directory(node.dir / "data");
    node.start_agent(R"(<service name="db" dir="data"><run>exec sleep 600</run></service>)");
    node.agent().start_service("db");
    apply("kill", "KillProcess", {{"service", "db"}});
    kill_agent_and_watchdog(node);
    const ProgramRun run = run_heal(node, {"unshare", "--mount", "sh", "-c",
                                           R"(mount -t tmpfs tmpfs "$0" && exec "$@")", node.dir / "data"});
    EXPECT_EQ(run.status, 4) << run;
    EXPECT_THAT(run.out, HasSubstr("mount namespace"));
    EXPECT_THAT(run_heal(node).out, HasSubstr("healed KillProcess"));
}

TEST_F(Network, FaultsOnARenamedOrRemovedServiceHealFromTheirRecords) {
    const std::string renamed = R"(<service name="store" dir="."><run>exec sleep 601</run></service>)";
    node.start_agent(ticker_service("db", "port='7000'") + ticker_service("gone") +
                     R"(<service name="cache" dir="."><run>exec sleep 601</run></service>)");
    for (const std::string service : {"db", "gone", "cache"}) {
        node.agent().start_service(service);
    }
    for (const std::string type : {"BlockPort", "DiskSlow", "CpuThrottle", "PauseProcess"}) {
        node.apply(type, type, {{"service", "db"}});
    }
    apply("kill-gone", "KillProcess", {{"service", "gone"}});
    apply("kill-cache", "KillProcess", {{"service", "cache"}});
    kill_agent_and_watchdog(node);
    node.start_agent(renamed);

    const std::vector<HealedFault> healed = node.agent().heal_all();
    EXPECT_THAT(healed, SizeIs(6));
    for (const HealedFault& fault : healed) {
        EXPECT_TRUE(fault.proof.proven) << fault.id << fault.proof;
    }
    EXPECT_EQ(tables(), "");
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_TRUE(ticks(node, "gone"));
    EXPECT_TRUE(node.service("store").running);
    EXPECT_TRUE(wait_for([&] { return node.hidden_processes("tracer").empty(); }, 10s));
}

TEST_F(Network, RenewalAndHealSayThatAContainerHasRestarted) {
    const Command container{
        .argv = {"unshare", "--net", "sh", "-c", "ip link set lo up; echo $$ > box.pid; exec sleep 600"},
        .directory = node.dir};
    std::optional<Subprocess> box;
    const auto start_box = [&] {
        box.reset();
        write_file(node.dir / "box.pid", "");
        box.emplace(container);
        return wait_for([&] { return !read_file(node.dir / "box.pid").empty(); }, 20s);
    };
    ASSERT_TRUE(start_box());
    node.start_agent(R"(<service name="box" pid.command="cat box.pid"/>)");
    apply("renewed", "NetworkDown", {{"service", "box"}});
    apply("healed", "NetworkDelay", {{"service", "box"}, {"delay", "1ms"}});
    EXPECT_EQ(renewal_error(node, "renewed"), "renewed");

    ASSERT_TRUE(start_box());
    EXPECT_THAT(renewal_error(node, "renewed"), HasSubstr("has restarted"));
    EXPECT_THAT(heal("renewed").value("lapsed", ""), HasSubstr("has restarted"));
    EXPECT_THAT(heal("healed").value("lapsed", ""), HasSubstr("has restarted"));
}

TEST_F(Network, RenewalSaysThatTheRulesWereFlushed) {
    const std::string table = apply("a", "Partition", {{"peers", peer.address}}).at("table");
    apply("b", "NetworkLoss");
    ASSERT_TRUE(node.shell("nft flush table inet " + table).ok());
    EXPECT_THAT(renewal_error(node, "a"), HasSubstr("removed the table's rules"));
    EXPECT_THAT(heal("a").value("lapsed", ""), HasSubstr("removed the table's rules"));
    EXPECT_EQ(renewal_error(node, "b"), "renewed");
    ASSERT_TRUE(node.shell("nft flush ruleset").ok());
    EXPECT_THAT(renewal_error(node, "b"), HasSubstr("table was gone"));
}

TEST_P(EitherIp, TheKernelEndsFaultsWhoseAgentAndWatchdogAreDead) {
    const Strings types{"NetworkDelay", "NetworkFlap", "NetworkDown"};
    apply(types[0], types[0], {{"delay", "400ms"}});
    apply(types[1], types[1], {{"down", "1h"}});
    apply(types[2], types[2]);
    for (const ProcessId& helper : node.hidden_processes("helper")) {
        send_signal(helper, SIGSTOP);
    }
    for (const std::string& type : types) {
        node.agent().renew(type, 2s);
    }
    const Instant lease_end = Clock::now() + 2s;
    kill_agent_and_watchdog(node);
    EXPECT_TRUE(is_cut(peer, self));

    sleep_until(lease_end + 1200ms);
    EXPECT_TRUE(reaches(peer, self) && reaches(self, peer));
    EXPECT_LT(transit_ms(peer, self), 400);
    EXPECT_THAT(split(tables(), '\n'), SizeIs(3));
    node.restart_agent();
    EXPECT_TRUE(wait_for([&] { return node.agent().list().empty(); }, 20s));
    EXPECT_EQ(tables(), "");
    EXPECT_THAT(heal("NetworkDown").value("lapsed", ""), HasSubstr("the kernel ended"));
}

TEST_F(Network, ARenewalExtendsTheKernelsLease) {
    ASSERT_TRUE(node.apply("a", "NetworkDown", {}, 2s).proven);
    node.agent().renew("a", 60s);
    sleep_for(3500ms);
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_EQ(heal("a").value("lapsed", ""), "");
}

TEST_F(Network, TheAgentReportsItsOwnAndItsContainersAddresses) {
    const Subprocess container(bed[1].inside({.argv = {"sleep", "600"}}));
    ASSERT_TRUE(
        node.shell("ip address add 169.254.7.7/16 dev eth0; ip address add 10.78.0.1/32 dev lo").ok());
    node.start_agent(fmt::format(R"(<service name="box" pid.command="echo {}"/>)", container.pid()));
    EXPECT_THAT(node.agent().status().addresses,
                ElementsAre("10.77.0.1", "10.77.0.2", "10.78.0.1", "fd77::1", "fd77::2"));
}

TEST_F(Network, AFloatingAddressIsCutOnceItHasMovedAway) {
    ASSERT_TRUE(node.shell("ip address add 10.77.0.50/32 dev eth0").ok());
    EXPECT_THAT(apply("a", "Partition", {{"peers", "10.77.0.50," + peer.address}}).at("probes"), SizeIs(2));
    ASSERT_TRUE(node.shell("ip address delete 10.77.0.50/32 dev eth0").ok());
    ASSERT_TRUE(bed[1].shell("ip address add 10.77.0.50/32 dev eth0").ok());
    const End floating{&bed[1], "10.77.0.50"};
    EXPECT_TRUE(is_cut(floating, self));
    heal("a");
    EXPECT_TRUE(reaches(floating, self));
}

}  // namespace
}  // namespace failover::wire
