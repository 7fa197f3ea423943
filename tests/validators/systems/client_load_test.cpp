// A load that drives a system's own client: what is refused early, and how it spreads over ZooKeeper.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

std::string example_with_load(const std::string& system, const std::string& load) {
    return "<include file='" + source_path("conf/examples/" + system + "/cluster.xml").string() + "'/>" +
           load;
}

ProgramRun validate_load(const std::string& content) {
    const Workspace workspace;
    return run_failover({"validate", workspace.configure(content)});
}

TEST(ClientLoad, WhatTheClusterLacksIsRefusedAtValidation) {
    const auto redis = [](const std::string& port, const std::string& client) {
        return "<property name='system' value='redis'/><cluster lab='true'><node name='lb'/>"
               "<service name='redis' nodes='n1' " +
               port + "><start>true</start></service></cluster><load><client " + client + "/></load>";
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {redis("port='1'", "node='lb'"), "node lb does not run redis"},
        {redis("port='1'", "node='n9'"), "unknown node 'n9'"},
        {redis("port='1'", "operation='next'"), "redis has no operation 'next'"},
        {redis("", ""), "needs a port"},
        {example_with_load("chronos", "<load><client/></load>"), "chronos has no operation 'write'"},
        {example_with_load("etcd", "<load connections='1001'><client/></load>"), "the limit is 1000"},
        {example_with_load("zookeeper", "<load connections='64'><client node='n1'/></load>"),
         "maxClientCnxns"},
        {example_with_load("zookeeper", "<load connections='200'><client/></load>"), "maxClientCnxns"}};
    for (const auto& [content, cause] : cases) {
        const ProgramRun run = validate_load(content);
        EXPECT_EQ(run.status, 3) << content << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
    EXPECT_EQ(validate_load(redis("port='1'", "node='n1'")).status, 0);
}

TEST(ClientLoad, ALimitThatOnlyAFaultWouldReachIsAWarning) {
    const ProgramRun run =
        validate_load(example_with_load("zookeeper", "<load connections='130'><client/></load>"));
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.err, HasSubstr("while a minority is down"));
}

// Clients that only moved on to the next server would all be on n3 by the end.
TEST(ClientLoad, SixtyFourConnectionsStaySpreadOverZooKeeper) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(example_with_load("zookeeper", R"(
        <property name="action.provider" value="FileActionProvider"/>
        <property name="policy" value="OneByOneActionPolicy"/><property name="rounds" value="2"/>
        <!-- Three cold JVMs on busy cores take longer than the default to open 64 sessions. -->
        <property name="client.timeout" value="5s"/>
        <load connections="64" rate="128"><counter name="n" max="100"/><client key="k${n}"/></load>
        <action type="KillProcess" target="n1" at="1s" duration="2s"/>
        <action type="KillProcess" target="n2" duration="2s"/>)"));
    EXPECT_EQ(run.status, 0) << run;
    for (const char* const node : {"n1", "n2", "n3"}) {
        EXPECT_THAT(read_file(run.dir / "logs" / node / "zookeeper.log"),
                    Not(HasSubstr("Too many connections")));
    }
}

}  // namespace
}  // namespace failover
