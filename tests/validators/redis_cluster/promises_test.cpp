// What the Redis system says of slots, roles, service and durability.
#include <failover/campaign/faults_in_force.hpp>
#include <failover/redis/redis.hpp>
#include <failover/redis/shards.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover {
namespace {

class RedisPromises : public testing::Test {
protected:
    RedisPromises() { register_redis(registry_); }

    // Only one context is valid at a time.
    const Context& context_with(const Strings& keys, const std::string& address = "127.0.0.1:1") {
        const Strings parts = split(address, ':');
        topology_ = {.nodes = {{"n1", parts[0]}}, .services = {{"redis", {"n1"}, std::stoi(parts[1])}}};
        config_ = Config::from_overrides(keys);
        settings_ = config_.settings(registry_.settings() + Declarations{{.name = "system"}});
        return context_;
    }

private:
    Registry registry_;
    Config config_;
    Topology topology_;
    Settings settings_;
    NullEventSink events_;
    Context context_{config_, settings_, topology_, registry_, events_};
};

TEST_F(RedisPromises, SlotsAreThoseThatAServerComputes) {
    const load::RedisServer server(
        {"--cluster-enabled", "yes", "--cluster-port", std::to_string(load::unused_port())});
    for (const std::string key : {"failover/3fa0/k12", "a{tag}b", "{}tag}", "open{", "caf\xc3\xa9"}) {
        EXPECT_EQ(slot_of(key), std::stoi(server.ask({"cluster", "keyslot", key}))) << key;
    }
    EXPECT_THAT(make_redis_checker(context_with({"client.timeout=30s"}, server.address()))->check().problem,
                HasSubstr("only 0 of the 16384 slots; was the cluster created?"));
}

TEST_F(RedisPromises, APowerLossMustLoseNothingOnlyIfEveryWriteIsSynced) {
    const load::RedisServer server({"--appendonly", "yes"});
    const auto promise = [&](const std::string& key) {
        return make_redis_checker(context_with({"client.timeout=30s", key}, server.address()))->durability();
    };
    EXPECT_EQ(promise("redis.waitaof=false").power_losses, 0);
    EXPECT_THAT(promise("redis.waitaof=false").reason, HasSubstr("appendfsync is everysec on n1"));
    EXPECT_EQ(promise("redis.waitaof=true").power_losses, std::nullopt);
    server.ask({"config", "set", "appendfsync", "always"});
    EXPECT_EQ(promise("redis.waitaof=false").power_losses, std::nullopt);
    server.ask({"config", "set", "appendonly", "no"});
    EXPECT_EQ(promise("redis.waitaof=false").power_losses, 0);
}

TEST_F(RedisPromises, AClusterServesWithMostMastersAndANodeOfEachShard) {
    const Service service{"redis", {"m1", "m2", "m3", "r1", "r2", "r3"}};
    Members members;
    for (const std::string& node : service.nodes) {
        members.push_back(
            {"redis", node, true, {node[0] == 'm' ? "leader" : "follower", "shard-" + node.substr(1)}});
    }
    const auto serves = [&](const Strings& down, const std::string& key = "redis.wait=0") {
        return redis_can_serve(context_with({key}), service, down, members);
    };
    EXPECT_TRUE(serves({"m1", "r2", "r3"}));
    EXPECT_TRUE(serves({"r1", "r2", "r3"}));
    EXPECT_FALSE(serves({"m1", "m2"}));
    EXPECT_FALSE(serves({"m1", "r1"}));
    EXPECT_FALSE(serves({"r1"}, "redis.wait=1"));
}

TEST_F(RedisPromises, AnOutageIsExcusedUntilTheLastNodeToFallIsBack) {
    const auto excused_until = [this](const Strings& keys, Duration first_back, Duration last_back) {
        const Instant start;
        const std::vector<NodeDowntime> downtimes{{"a", {"redis", {"n1"}}, {start, start + first_back}},
                                                  {"b", {"redis", {"n2"}}, {start + 1s, start + 10s}},
                                                  {"c", {"redis", {"n3"}}, {start + 2s, start + last_back}}};
        const auto periods =
            majority_down(context_with(keys), {{"redis", {"n1", "n2", "n3"}}}, {}, downtimes);
        return between(start, periods.at(0).to);
    };
    EXPECT_EQ(excused_until({"system=redis"}, 10s, 90s), 90s);
    EXPECT_EQ(excused_until({"system=redis"}, 90s, 10s), 10s);
    EXPECT_EQ(excused_until({}, 10s, 90s), 10s) << "any majority will do where it votes";
}

TEST(RedisShardRoles, AMasterThatWasReplacedDoesNotLeadThoughItSaysSo) {
    const auto view = [](const std::string& node, const std::string& line) {
        return RedisView{.node = node, .layout = slot_holders_in(line)};
    };
    const RedisView first = view("n1", "a 10.0.0.1:1@2 myself,master - 0 0 1 connected 0-99");
    const RedisView second = view("n2", "b 10.0.0.2:1@2 myself,master - 0 0 2 connected 100-16383");
    ShardRoles roles;
    EXPECT_THAT(
        roles.members({first, second, view("n3", "c 10.0.0.3:1@2 myself,slave a 0 0 1 connected")})[2].roles,
        ElementsAre("follower", "replica", "shard-1"));
    const Members later =
        roles.members({first, second, view("n3", "c 10.0.0.3:1@2 myself,master - 0 0 3 connected 0-99")});
    EXPECT_EQ(later[0].roles, Strings());
    EXPECT_THAT(later[1].roles, ElementsAre("leader", "master", "shard-2"));
    EXPECT_THAT(later[2].roles, ElementsAre("leader", "master", "shard-1"));
}

}  // namespace
}  // namespace failover
