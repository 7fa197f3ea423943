// A node whose address changes during a run.
#include <failover/actions/actions.hpp>
#include <failover/hosts/agent_cluster.hpp>
#include <failover/transport/http_session.hpp>
#include <failover/transport/stream.hpp>
#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// Its node `mover` has no agent, and is wherever `address` says.
class MovingCluster final : public AgentCluster {
public:
    MovingCluster(const TestNode& fixed, const std::string& address)
        : AgentCluster(
              {.nodes = {{"n1", fixed.address}, {"mover", address}},
               .locate = [&](const std::string& node) { return node == "n1" ? fixed.address : address; }}) {
        agents()["n1"] = std::make_unique<AgentClient>(fixed.endpoint());
    }
    void connect(const std::stop_token& /*stop*/) override {}
    void start(const std::stop_token& /*stop*/) override {}
};

class MovingNode : public testing::Test {
protected:
    MovingNode() { bed[0].start_agent(); }

    Testbed bed{3};
    std::string address = bed[1].address;
    MovingCluster cluster{bed[0], address};
};

TEST_F(MovingNode, IsFollowedByClientsWhenTheyConnectAgain) {
    bed[2].start_agent();
    const Endpoint endpoint = cluster.topology().endpoint("mover", default_agent_port);
    HttpSession session(endpoint, {});
    EXPECT_EQ(session.send({.target = "/"}, Clock::now() + 10s).status, 0);
    EXPECT_THROW(Stream(endpoint, {}, Clock::now() + 10s), StreamError);

    address = bed[2].address;
    EXPECT_NE(session.send({.target = "/"}, Clock::now() + 10s).status, 0);
    EXPECT_NO_THROW(Stream(endpoint, {}, Clock::now() + 10s));
}

TEST_F(MovingNode, IsFollowedByAPartitionAndHealedAtBothAddresses) {
    const Config config = Config::from_overrides({});
    const Settings settings = config.settings({{"action.lease", SettingType::duration, "10s"}});
    const Registry registry;
    NullEventSink events;
    const Context context{config, settings, cluster.topology(), registry, events, &cluster};
    const ActionType type = partition_action();
    const auto cut =
        type.make({context, "cut", "", {"n1"}, Settings::from(type.params, {}, "parameter"), 30s});
    const auto reaches_n1 = [&](std::size_t from) {
        return bed[from].shell("ping -c1 -W1 " + bed[0].address).ok();
    };

    ASSERT_TRUE(cut->inject({}).proven);
    EXPECT_FALSE(reaches_n1(1));
    EXPECT_TRUE(reaches_n1(2));
    address = bed[2].address;
    cut->hold();
    EXPECT_FALSE(reaches_n1(2));

    EXPECT_TRUE(cut->heal().proven);
    EXPECT_TRUE(reaches_n1(1) && reaches_n1(2));
    EXPECT_THAT(bed[0].agent().list(), IsEmpty());
}

}  // namespace
}  // namespace failover
