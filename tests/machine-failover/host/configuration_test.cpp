#include "node_files.hpp"

namespace failover {
namespace {

using Configuration = NodeFiles;

TEST_F(Configuration, EachMistakeNamesItsLineAndCause) {
    for (const auto& mistake : std::map<std::string, std::string>{
             {R"(<property name="lisen" value="x"/>)", "did you mean 'listen'"},
             {R"(<property name="listen" value="9982"/>)", "not ADDRESS:PORT"},
             {R"(<property name="listen" value="localhost:70000"/>)", "not ADDRESS:PORT"},
             {R"(<property name="safety.allow" value="Rebot"/>)", "did you mean 'Reboot'"},
             {R"(<property name="protect.ports" value="ssh"/>)", "not a port"},
             {R"(<property name="protect.peers" value="gateway"/>)", "not an IPv4 or IPv6 address"},
             {R"(<servce name="db"/>)", "did you mean 'service'"},
             {R"(<service name="db"/>)", "exactly one of"},
             {R"(<service name="db" unit="a" pidfile="b"/>)", "exactly one of"},
             {R"(<service name="../db" unit="a"/>)", "not a name"},
             {R"(<service name="db" unit="a"><start/></service>)", "with a command in it"},
             {R"(<service name="db"><run>a</run><start>b</start></service>)", "takes no <start>"},
             {R"(<service name="db" unit="a"/><service name="db" unit="b"/>)", "two services named db"}}) {
        EXPECT_THAT(input_error_of([&] { load(mistake.first); }),
                    AllOf(HasSubstr("agent.xml:2"), HasSubstr(mistake.second)));
    }
}

TEST_F(Configuration, TheAgentsPortIsAlwaysALifeline) {
    const auto host = load(R"(<property name="listen" value="[::1]:7000"/>
        <property name="protect.ports" value="2222"/><property name="protect.peers" value="fd00::1, 10.0.0.1"/>)");
    EXPECT_EQ(host->listen_address().host, "::1");
    EXPECT_THAT(host->lifelines().ports, ElementsAre(7000, 2222));
    EXPECT_THAT(host->lifelines().peers, ElementsAre("fd00::1", "10.0.0.1"));
}

TEST_F(Configuration, TheStateDirectoryIsPrivate) {
    load("");
    EXPECT_EQ(fs::status(dir / "state").permissions(), fs::perms::owner_all);
    fs::permissions(dir / "state", fs::perms::all);
    EXPECT_THAT(input_error_of([&] { load(""); }), HasSubstr("not be writable by all"));
}

}  // namespace
}  // namespace failover
