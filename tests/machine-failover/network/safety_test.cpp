#include <csignal>
#include <future>

#include <fmt/core.h>
#include <sys/socket.h>

#include "fixture.hpp"

namespace failover::wire {
namespace {

Strings held_network_faults() {
    Strings names;
    for (const FaultType& type : fault_types()) {
        if (type.family == "network" && type.fault_class == FaultClass::held) {
            names.push_back(type.name);
        }
    }
    return names;
}

// The one process in the node's network namespace that holds a packet queue.
pid_t queue_holder(const TestNode& node) {
    const CommandResult found = node.shell(
        "inode=$(awk 'NR == FNR { port = $2; next } $2 == 12 && $3 == port { print $10 }'"
        " /proc/net/netfilter/nfnetlink_queue /proc/net/netlink);"
        "find /proc/[0-9]*/fd -lname \"socket:\\[$inode\\]\" 2>/dev/null | cut -d/ -f3");
    return parse_number<pid_t>(trim(found.output)).value();
}

TEST_F(Network, EveryFaultWorksBareAllAtOnceAndHealsAlone) {
    ASSERT_TRUE(node.shell("nft add table inet firewall").ok());
    const Strings types = held_network_faults();
    ASSERT_THAT(types, SizeIs(11));
    for (const std::string& type : types) {
        SCOPED_TRACE(type);
        apply(type, type, {{"service", "db"}});
    }
    for (const std::string& type : types) {
        SCOPED_TRACE(type);
        EXPECT_THAT(tables(), HasSubstr("failover_"));
        EXPECT_EQ(heal(type).value("lapsed", ""), "");
    }
    EXPECT_EQ(tables(), "table inet firewall\n");
    EXPECT_THAT(send_datagrams(peer, self, {.count = 100}), SizeIs(100));
}

TEST_F(Network, TwoPartitionsOfOnePeerHealIndependently) {
    apply("a", "Partition", {{"peers", peer.address + "," + bystander.address}});
    apply("b", "Partition", {{"peers", peer.address}});
    heal("a");
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_TRUE(reaches(bystander, self));
    heal("b");
    EXPECT_TRUE(reaches(peer, self));
}

TEST_F(Network, TwoDelaysAddUp) {
    auto first = std::async(std::launch::async, [&] { apply("a", "NetworkDelay", {{"delay", "300ms"}}); });
    apply("b", "NetworkDelay", {{"delay", "60ms"}});
    first.get();
    EXPECT_GE(transit_ms(peer, self), 360);
    heal("a");
    EXPECT_THAT(transit_ms(peer, self), AllOf(Ge(60), Le(299)));
    heal("b");
    EXPECT_LT(transit_ms(peer, self), 40);
}

TEST_F(Network, CopiesSlipPastNeitherAPartitionNorTheHostsFirewall) {
    ASSERT_TRUE(node.shell("nft 'add table inet firewall; add chain inet firewall input"
                           " { type filter hook input priority 0; };"
                           " add rule inet firewall input iif eth0 udp dport 7300 drop'")
                    .ok());
    apply("cut", "Partition", {{"peers", peer.address}});
    apply("copy", "NetworkDuplicate", {{"percent", "100"}});
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_TRUE(is_cut(bystander, self, 7300));
    EXPECT_TRUE(reaches(bystander, self));
}

TEST_P(EitherIp, LifelinesSurviveEvenWithEmptyNeighbourTables) {
    std::vector<Listener::Connection> links;
    for (const int port : {22, 4505, 4506}) {
        links.push_back(Listener(self, port).connect_from(peer));
        links.push_back(Listener(peer, port).connect_from(self));
    }
    const auto victim = Listener(self, 7000).connect_from(peer);
    EXPECT_EQ(apply("reset", "ResetConnections")["reset"], 1);
    apply("down", "NetworkDown");
    apply("loss", "NetworkLoss", {{"percent", "100"}, {"direction", "both"}});
    apply("corrupt", "NetworkCorrupt", {{"percent", "100"}, {"checksum", "valid"}});
    ASSERT_TRUE(node.shell("ip neighbour flush all").ok());
    ASSERT_TRUE(bed[1].shell("ip neighbour flush all").ok());

    EXPECT_TRUE(is_cut(peer, self, 22)) << "only TCP is protected";
    for (const auto& link : links) {
        EXPECT_EQ(transfer(link, "alive"), "alive");
    }
    EXPECT_THAT(AgentClient(node.endpoint()).list(), SizeIs(3));
}

TEST_P(EitherIp, ProtectedPeersAreSparedAndCannotBeNamed) {
    bed[1].start_agent(fmt::format(R"(<property name="protect.peers" value="{}"/>)", bystander.address));
    ASSERT_TRUE(bed[1].apply("a", "NetworkDown").proven);
    EXPECT_TRUE(is_cut(self, peer));
    EXPECT_TRUE(reaches(bystander, peer) && reaches(peer, bystander));
    EXPECT_THAT(bed[1].refusal("Partition", {{"peers", bystander.address}}), HasSubstr("protect.peers"));
}

TEST_F(Network, BadRequestsAreRefusedAndChangeNothing) {
    std::string crowd;
    for (int index = 0; index < 1025; ++index) {
        crowd += fmt::format("10.78.{}.{},", index / 250, index % 250 + 1);
    }
    const std::vector<std::tuple<std::string, FaultParameters, std::string>> requests{
        {"Partition", {{"peers", "10.77.0.2 } accept; add table inet other"}}, "is not the IPv4 or IPv6"},
        {"Partition", {{"peers", "n2"}}, "'n2' is not the IPv4 or IPv6"},
        {"Partition", {{"peers", "10.77.0.0/24"}}, "is not the IPv4 or IPv6"},
        {"Partition", {{"peers", "0.0.0.0"}}, "is not the IPv4 or IPv6"},
        {"Partition", {{"peers", ","}}, "names no address"},
        {"Partition", {{"peers", crowd}}, "at most 1024"},
        {"Partition", {{"peers", "127.0.0.2"}}, "this node itself"},
        {"ResetConnections", {{"peers", node.address6}}, "this node itself"},
        {"Partition", {{"mode", "accept"}}, "unknown value 'accept'"},
        {"BlockPort", {}, "needs 'port'"},
        {"BlockPort", {{"port", "22"}}, "protect.ports"},
        {"NetworkLoss", {{"ports", std::to_string(default_agent_port)}}, "the agent's own"},
        {"NetworkLoss", {{"ports", "80 accept"}}, "is not a port"},
        {"NetworkDelay", {{"jitter", "101ms"}}, "at most the delay"},
    };
    for (const auto& [type, params, message] : requests) {
        EXPECT_THAT(node.refusal(type, params), AllOf(HasSubstr("400"), HasSubstr(message)));
    }
    EXPECT_EQ(tables(), "");

    crowd.erase(crowd.rfind("10.78"));
    EXPECT_THAT(apply("most", "Partition", {{"peers", crowd}})["probes"], SizeIs(2048));
}

// With its tag overwritten a probe meets none of the fault's rules, just as if they did not work.
TEST_F(Network, NoFaultIsProvenWhenItsRulesLeaveProbesAlone) {
    ASSERT_TRUE(node.shell("nft 'add table inet other; add chain inet other output"
                           " { type filter hook output priority -400; };"
                           " add rule inet other output meta l4proto 253 @th,32,32 != 0 @th,32,32 set 3'")
                    .ok());
    std::map<std::string, FaultParameters> params{{"BlockPort", {{"port", "7000"}}},
                                                  {"NetworkFlap", {{"up", "50ms"}}},
                                                  {"NetworkBandwidth", {{"rate", "32kbit"}}}};
    for (const std::string& type : held_network_faults()) {
        const Proof proof = node.apply(type, type, params[type]);
        EXPECT_FALSE(proof.proven) << type << proof;
        EXPECT_THAT(proof.evidence.value("reason", "loopback"), Not(HasSubstr("loopback"))) << type;
    }
}

TEST_P(EitherIp, QueuedFaultsWorkBehindAStatefulFirewall) {
    write_file(node.dir / "firewall.nft", R"(table inet firewall {
        chain input {
            type filter hook input priority 0; policy drop;
            ct state invalid drop
            ct state established,related accept
            iif lo accept
            meta l4proto ipv6-icmp accept
            tcp dport { 7000, 9982 } accept
        }
    })");
    ASSERT_TRUE(node.shell("nft --file firewall.nft").ok());
    apply("delay", "NetworkDelay", {{"delay", "5ms"}, {"direction", "both"}});
    apply("bandwidth", "NetworkBandwidth");
    apply("duplicate", "NetworkDuplicate", {{"percent", "100"}});
    const std::string text(50'000, 'x');
    EXPECT_TRUE(transfer(Listener(self, 7000).connect_from(peer), text) == text);
    EXPECT_TRUE(transfer(Listener(peer, 7000).connect_from(self), text) == text);
}

TEST_F(Network, NoFaultIsProvenWhenProbesCannotPass) {
    ASSERT_TRUE(node.shell("ip link set lo down").ok());
    for (const std::string type : {"Partition", "NetworkLoss", "NetworkDelay"}) {
        const Proof proof = node.apply(type, type, {{"peers", peer.address}});
        EXPECT_FALSE(proof.proven) << proof;
        EXPECT_THAT(proof.evidence.value("reason", ""), HasSubstr("loopback"));
        heal(type);
    }
    EXPECT_EQ(tables(), "");
}

TEST_F(Network, HealingSaysWhenSomethingElseRemovedTheTable) {
    apply("a", "NetworkDelay", {{"delay", "5ms"}});
    ASSERT_TRUE(node.shell("nft flush ruleset").ok());
    EXPECT_THAT(heal("a").value("lapsed", ""), HasSubstr("table was gone"));
}

TEST_F(Network, TrafficFlowsWhenAHelperIsKilledAndHealingSaysSo) {
    apply("a", "NetworkDelay");
    ASSERT_EQ(kill(queue_holder(node), SIGKILL), 0);
    EXPECT_TRUE(wait_for([&] { return !is_cut(peer, self); }, 10s));
    EXPECT_THAT(heal("a").value("lapsed", ""), HasSubstr("helper process died"));
    EXPECT_EQ(tables(), "");
}

TEST_F(Network, AnotherProcessHealsFromTheLedgerAlone) {
    apply("cut", "Partition", {{"peers", bystander.address}});
    apply("slow", "NetworkDelay");
    apply("flap", "NetworkFlap", {{"ports", "7300"}});
    node.kill_agent();
    EXPECT_GE(transit_ms(peer, self), 100) << "a helper outlives the agent";

    const ProgramRun run = run_program(
        node.inside({.argv = {built_program("machine-failover"), "heal", "--config", node.config()}}));
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_EQ(tables(), "");
    EXPECT_TRUE(reaches(bystander, self));
    EXPECT_LT(transit_ms(peer, self), 40);
}

TEST_F(Network, TheLeaseEndsAFaultWhoseAgentIsDead) {
    ASSERT_TRUE(node.apply("a", "NetworkDown", {}, 1s).proven);
    node.kill_agent();
    EXPECT_TRUE(wait_for([&] { return !is_cut(peer, self); }, 20s));
    EXPECT_TRUE(wait_for([&] { return tables().empty(); }, 20s));
}

// The second node stands in for a container on the third.
TEST_F(Network, AContainersFaultsApplyInItsOwnNamespace) {
    const Subprocess container(bed[1].inside({.argv = {"sleep", "600"}}));
    bed[2].start_agent(fmt::format(R"(<service name="box" pid.command="echo {}"/>)", container.pid()));
    const FaultParameters box{{"service", "box"}};
    const auto connection = Listener(peer, 7000).connect_from(self);

    ASSERT_TRUE(bed[2].apply("reset", "ResetConnections", box).proven);
    EXPECT_EQ(read_error(connection.client), ECONNRESET);
    ASSERT_TRUE(bed[2].apply("slow", "NetworkDelay", box).proven);
    EXPECT_GE(transit_ms(self, peer), 100);
    ASSERT_TRUE(bed[2].apply("down", "NetworkDown", box).proven);
    EXPECT_TRUE(is_cut(peer, self));
    EXPECT_LT(transit_ms(self, bystander), 40);
    EXPECT_EQ(bed[2].shell("nft list tables").output, "");

    for (const HealedFault& healed : bed[2].agent().heal_all()) {
        EXPECT_TRUE(healed.proof.proven) << healed.proof;
    }
    EXPECT_LT(transit_ms(self, peer), 40);
    EXPECT_EQ(bed[1].shell("nft list tables").output, "");
}

TEST_F(Network, AnAgentWithoutPrivilegeSaysWhatItLacks) {
    EXPECT_EQ(node.agent().status().obstacle("NetworkDelay"), "");
    node.kill_agent();
    for (const auto& [dropped, named] :
         {std::pair{"-net_admin", "CAP_NET_ADMIN"}, {"-net_raw", "CAP_NET_RAW"}}) {
        const Subprocess agent(
            node.inside({.argv = {"setpriv", "--bounding-set", dropped, built_program("machine-failover"),
                                  "serve", "--config", node.config()}}));
        const auto listens = [&] {
            return connect_socket(bound_socket(outsider, SOCK_STREAM), self, default_agent_port) == 0;
        };
        ASSERT_TRUE(wait_for(listens, 20s));
        const AgentStatus status = AgentClient(node.endpoint()).status();
        for (const std::string& type : held_network_faults()) {
            EXPECT_THAT(status.obstacle(type), HasSubstr(named)) << type;
        }
        EXPECT_THAT(node.refusal("Partition"), HasSubstr(named));
    }
}

// Run as root, the other tests have the machine's own privileges.
TEST(Unprivileged, EveryMechanismWorksAsTheRootOfAUserNamespace) {
    const Strings cases{"*.EveryFaultWorksBare*", "*.AContainers*", "*.CorruptionWithAValid*/v6",
                        "*.Duplicate*/v4"};
    const ProgramRun run = run_program({.argv = {"unshare", "--user", "--map-root-user", own_executable(),
                                                 "--gtest_filter=" + join(cases, ":")}});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("[  PASSED  ] 4 tests"));
}

}  // namespace
}  // namespace failover::wire
