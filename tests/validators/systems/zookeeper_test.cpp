// Against Debian's ZooKeeper.
#include <failover/base/privileges.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

// Servers that know nothing of each other. `more` goes inside the service.
std::string standalone_zookeepers(const std::string& nodes, const std::string& more = "") {
    return R"(
      <property name="system" value="zookeeper"/>
      <property name="rounds" value="1"/>
      <property name="action.provider" value="FileActionProvider"/>
      <property name="var.java" value="java -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp /usr/share/java/zookeeper.jar"/>
      <action type="KillProcess" duration="100ms"/>
      <cluster lab="true"><service name="zookeeper" port="2181" nodes=")" +
           nodes + R"(">
        <start>${var.java} -Dzookeeper.admin.enableServer=false org.apache.zookeeper.server.ZooKeeperServerMain 2181 data</start>)" +
           more + "</service></cluster>";
}

// A cluster that is never healthy takes all of this, but two JVMs must start within it on busy cores.
const std::string brief_start = "start.timeout=30s";

TEST(ZooKeeper, TheExamplePasses) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("zookeeper")});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.result()["tasks"], 2);
    EXPECT_GT(run.result()["acknowledged_writes"], 20);
}

TEST(ZooKeeper, PlainReadsFromAnIsolatedFollowerAreStaleAndSyncedOnesAreNot) {
    Workspace workspace;
    const FinishedRun plain = workspace.run({"run", example_file("zookeeper-stale-reads")});
    ASSERT_EQ(plain.status, 1) << plain;
    EXPECT_EQ(plain.result()["kind"], "stale-read");
    EXPECT_EQ(plain.result()["lost_writes"], 0);

    const FinishedRun synced =
        workspace.run({"run", example_file("zookeeper-stale-reads"), "-D", "zookeeper.reads=synced"});
    EXPECT_EQ(synced.status, 0) << synced;
}

TEST(ZooKeeper, APowerLossLosesWritesOnlyWithoutFsync) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("zookeeper-no-fsync")});
    if (!is_real_root()) {
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.out + run.err, HasSubstr("real root"));
        return;
    }
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "lost-write");

    const FinishedRun synced =
        workspace.run({"run", example_file("zookeeper-no-fsync"), "-D", "var.force.sync=yes"});
    EXPECT_EQ(synced.status, 0) << synced;
}

TEST(ZooKeeper, TwoLeadersAreNotHealthy) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run({"run", workspace.configure(standalone_zookeepers("n1,n2")), "-D", brief_start});
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("several ZooKeeper servers lead: n1, n2"));
}

TEST(ZooKeeper, LogsInByDigestAndNamesAWrongPassword) {
    Workspace workspace;
    write_file(workspace / "password", "sesame\r\n");
    write_file(workspace / "wrong", "barley");
    const std::string guarded_root = R"(<ready><![CDATA[
        timeout 5 bash -c 'exec 3<>/dev/tcp/${node.address}/2181 && echo srvr >&3 && grep -q ^Mode: <&3'
      ]]></ready>
      <started>
        digest=$(printf tester:sesame | openssl sha1 -binary | base64)
        ${var.java} org.apache.zookeeper.ZooKeeperMain create /guarded x "digest:tester:$digest:cdrwa"
      </started>)";
    const fs::path file = workspace.configure(standalone_zookeepers("n1", guarded_root) + R"(
      <property name="zookeeper.root" value="/guarded/"/>
      <property name="client.user" value="tester"/>
      <property name="client.password.file" value="password"/>)");
    const FinishedRun run = workspace.run({"run", file});
    EXPECT_EQ(run.status, 0) << run;

    const FinishedRun refused = workspace.run(
        {"run", file, "-D", "client.password.file=" + (workspace / "wrong").string(), "-D", brief_start});
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.out, HasSubstr("not permitted by the znode's ACL"));
}

TEST(ZooKeeper, RefusesWhatItsClientCannotHonour) {
    const std::vector<std::array<std::string, 3>> cases{
        {"zookeeper", "client.tls=true", "without TLS"},
        {"chronos", "client.tls=true", "without TLS"},
        {"zookeeper", "client.user=tester", "both a user and a password"},
        {"zookeeper", "zookeeper.root=failover", "absolute path"},
        {"zookeeper", "zookeeper.root=/", "absolute path"},
    };
    for (const auto& [example, setting, cause] : cases) {
        const FinishedRun run = Workspace().run({"run", example_file(example), "-D", setting});
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace failover
