// The actions that the framework plans itself, measured from the services' side.
#include <set>

#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

// Each node asks each later one for the time, twenty times a second, and logs "NODE SECONDS MICROSECONDS".
const std::string chatting_nodes = R"(
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="action.duration" value="1s"/>
  <property name="task.period" value="2500ms"/>
  <cluster lab="true">
    <service name="clock" nodes="n1,n2,n3,n4" port="6379"><start>redis-server --protected-mode no</start></service>
    <service name="asker" nodes="n1,n2,n3" needs="clock">
      <start>
        for peer in $(seq $((${node.index} + 1)) 4); do
          redis-cli -h n$peer -r -1 -i 0.05 -d ' ' time | sed -u "s/^/n$peer /" &amp;
        done
        wait
      </start>
    </service>
  </cluster>)";

// "n1-n2" for each pair that exchanged nothing between the two moments.
std::set<std::string> silent_pairs(const FinishedRun& run, std::int64_t from, std::int64_t to) {
    std::set<std::string> silent{"n1-n2", "n1-n3", "n1-n4", "n2-n3", "n2-n4", "n3-n4"};
    for (const std::string node : {"n1", "n2", "n3"}) {
        for (const std::string& line : split(read_file(run.dir / "logs" / node / "asker.log"), '\n')) {
            const Strings words = split(line, ' ');
            const std::int64_t at =
                words.size() == 3 ? (std::stoll(words[1]) * 1000) + (std::stoll(words[2]) / 1000) : 0;
            if (at > from && at < to) {
                silent.erase(node + "-" + words[0]);
            }
        }
    }
    return silent;
}

TEST(Partition, CutsThePairsThatItsShapeNamesAndHealsThem) {
    const std::vector<std::pair<std::string, std::set<std::string>>> shapes{
        {"isolate", {"n1-n2", "n1-n3", "n1-n4"}},
        {"halves", {"n1-n3", "n1-n4", "n2-n3", "n2-n4"}},
        {"bridge", {"n2-n3", "n2-n4"}},
        {"one-way", {"n1-n2", "n1-n3", "n1-n4"}},
        {"ring", {"n1-n3", "n2-n4"}}};
    std::string config = chatting_nodes + "<property name='rounds' value='5'/>";
    for (const auto& [shape, cut] : shapes) {
        config += "<action type='Partition' target='n1' shape='" + shape + "'/>";
    }
    Workspace workspace;
    const FinishedRun run = workspace.run_config(config);
    const std::vector<Json> applied = run.events("fault_applied");
    ASSERT_EQ(applied.size(), shapes.size()) << run;
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        const std::int64_t from = applied[index]["time"];
        EXPECT_EQ(applied[index]["proven"], true) << applied[index];
        EXPECT_EQ(silent_pairs(run, from + 200, from + 990), shapes[index].second) << shapes[index].first;
    }
}

TEST(Partition, CutsClientsOnlyWhenToldTo) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config(single_redis_lab() + "<action type='Partition' clients='cut' duration='1s'/>");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_GE(run.result()["longest_outage_ms"], 1000);
}

TEST(RollingRestart, RestartsEveryMemberAndNeverTwoAtOnce) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run_config("<include file='" + source_path("conf/examples/etcd/cluster.xml").string() +
                             "'/><property name='action.provider' value='FileActionProvider'/><property "
                             "name='rounds' value='1'/><action type='RollingRestart'/>");
    ASSERT_EQ(run.status, 0) << run;
    for (const char* const node : {"n1", "n2", "n3"}) {
        // etcd says this once each time it starts.
        EXPECT_THAT(split(read_file(run.dir / "logs" / node / "etcd.log"), '\n'),
                    Contains(HasSubstr("simple token")).Times(2))
            << node;
    }
    for (const Json& event : run.events("members")) {
        EXPECT_LE(std::ranges::count(event["members"], false,
                                     [](const Json& member) { return member["up"].get<bool>(); }),
                  1)
            << event;
    }
}

}  // namespace
}  // namespace failover
