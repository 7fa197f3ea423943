// Which addresses a cut names.
#include <fmt/core.h>

#include <failover/actions/peer_addresses.hpp>
#include <tests/framework/support/workspace.hpp>
#include <tests/machine-failover/fleet/campaigns.hpp>

namespace failover {
namespace {

const Topology three_hosts{
    .nodes = {{"n1", "10.0.0.1"}, {"n2", "10.0.0.2"}, {"n3", "10.0.0.3", true, {"10.5.0.3"}}}};

TEST(PeerAddresses, AreThoseThatBelongToThePeerAlone) {
    const PeerAddresses addresses(
        three_hosts,
        {{"n1", {{"10.0.0.1", "172.17.0.1"}, {"10.8.0.2"}}},
         {"n2", {{"10.0.0.2", "10.1.0.2", "10.8.0.2", "172.17.0.1", "192.168.122.1", "FD00:0::2"}}}},
        {"10.0.0.254", "192.168.122.1"});
    EXPECT_EQ(addresses.for_node("n1", {"n1", "n2", "n3", "10.9.9.9"}),
              "10.0.0.2,10.1.0.2,fd00::2,10.0.0.3,10.5.0.3,10.9.9.9");
    EXPECT_EQ(addresses.for_node("n3", {"n2"}), "10.0.0.2,10.1.0.2,10.8.0.2,fd00::2");
    EXPECT_EQ(addresses.for_node("n1", {"n1"}), "10.0.0.1");
}

TEST(PeerAddresses, IncludeThoseOfANodeThatRunsTheController) {
    const Strings own{"10.0.0.2", "10.1.0.2"};
    EXPECT_EQ(PeerAddresses(three_hosts, {{"n2", {own}}}, own).for_node("n1", {"n2"}), "10.0.0.2,10.1.0.2");
}

TEST(PeerAddresses, ThatAreWrongAreRefusedAtValidation) {
    const std::vector<std::tuple<std::string, std::string, std::string>> cases{
        {"", "peers='n1,n22'", "did you mean 'n2'"},
        {"", "peers='n2,all'", "'all' alone"},
        {"", "peers='127.0.0.1'", "another host"},
        {"", "peers='n1'", "the target itself"},
        {"peer.addresses='10.1.0.0/24'", "", "'10.1.0.0/24' is not an IPv4 or IPv6 address"}};
    const Workspace workspace;
    for (const auto& [node, action, message] : cases) {
        const ProgramRun run = run_failover({"validate", workspace.configure(fmt::format(R"(
                <property name="action.provider" value="FileActionProvider"/>
                <cluster lab="true">
                  <node name="n1" {}/><service name="db" nodes="n1,n2"><start>sleep 600</start></service>
                </cluster>
                <action type="NetworkLoss" target="n1" {}/>)",
                                                                                         node, action))});
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(message));
    }
}

// Clients use 10.77.0.0/24 and members 10.78.0.0/24. Every host also has the same address as Docker's bridge.
void start_etcd_on_two_networks(Fleet& fleet) {
    for (std::size_t index = 0; index < fleet.size(); ++index) {
        TestNode& node = fleet[index];
        const std::string inner = fmt::format("10.78.0.{}", index + 1);
        ASSERT_TRUE(node.shell(fmt::format("mkdir etcd && ip address add {}/24 dev eth0 && "
                                           "ip address add 172.17.0.1/32 dev lo",
                                           inner))
                        .ok());
        const std::string script = fmt::format(
            "echo $$ > etcd.pid; exec etcd --name {0} --data-dir etcd --pre-vote "
            "--listen-client-urls http://{1}:2379 --advertise-client-urls http://{1}:2379 "
            "--listen-peer-urls http://{2}:2380 --initial-advertise-peer-urls http://{2}:2380 "
            "--initial-cluster n1=http://10.78.0.1:2380,n2=http://10.78.0.2:2380,n3=http://10.78.0.3:2380",
            node.name, node.address, inner);
        fleet.launch(node.name + "/etcd", node.inside({.argv = {"sh", "-c", script}, .directory = node.dir}));
        node.start_agent(property("cluster.name", "staging") + fleet.etcd_service(node.name));
    }
}

TEST(Partition, OfALeaderCutsTheAddressesOnWhichItsMembersTalk) {
    Fleet fleet(3);
    ASSERT_NO_FATAL_FAILURE(start_etcd_on_two_networks(fleet));
    const std::string nodes =
        fleet.nodes([](const TestNode& node) { return "agent='" + node.endpoint().url + "'"; });
    const fs::path file =
        write_campaign(fleet, property("agent.token.file", "token") + "<cluster>" + nodes + R"(
            <service name="etcd" port="2379"/></cluster>
            <task name="two leaders in turn">
              <action id="first" type="Partition" target="role:leader" at="1s" duration="6s"/>
              <action type="NetworkDelay" target="role:leader" peers="n1,n2,n3" delay="5ms" after="first.end" duration="1s"/>
            </task>)");
    const ProgramRun run = run_failover({"run", file}, 240s);
    ASSERT_EQ(run.status, 0) << run;
    const Json actions = records_in(fleet.dir() / "runs/latest/tasks.jsonl", "finished").at(0).at("actions");
    EXPECT_NE(actions[0].at("nodes"), actions[1].at("nodes")) << "no other leader was elected";
    EXPECT_GT(actions[0].at("contact"), 0);
    EXPECT_GT(actions[1].at("contact"), 0);
    EXPECT_THAT(to_text(actions[0].at("evidence")), Not(HasSubstr("172.17.0.1")));
}

}  // namespace
}  // namespace failover
