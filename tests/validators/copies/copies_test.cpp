// Real servers: healthy copies agree, clients keep the rules, and a few of the saboteurs are caught.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class RealCopies : public testing::Test {
protected:
    // The labs' services run as another user, who may not be able to read the checkout.
    RealCopies() {
        fs::copy(source_path("tests/trust/saboteurs"), inputs.path());
        fs::permissions(inputs.path(), fs::perms::others_read | fs::perms::others_exec,
                        fs::perm_options::add);
    }

    FinishedRun run(const fs::path& file, const Strings& settings) {
        Strings arguments{"run", inputs.path() / file};
        for (const std::string& setting : settings) {
            arguments.insert(arguments.end(), {"-D", setting});
        }
        return workspace.run(arguments);
    }

    // Returns the task's figures on its replicas.
    Json expect_healthy(const std::string& system, std::size_t rules) {
        const FinishedRun ended = run(system + ".xml", {"external.tool=ClientConformanceTool"});
        EXPECT_EQ(ended.status, 0) << ended;
        EXPECT_EQ(ended.result()["client_rules"]["kept"].size(), rules);
        return ended.journal("finished").at(0)["figures"]["replicas"];
    }

    void expect_divergence(const std::string& file, const Strings& settings, const std::string& reason) {
        const FinishedRun ended = run(file, settings);
        ASSERT_EQ(ended.status, 1) << ended;
        EXPECT_EQ(ended.result()["kind"], "replica-diverged");
        EXPECT_THAT(ended.result()["reason"].get<std::string>(), HasSubstr(reason));
    }

    TempDir inputs;
    Workspace workspace;
};

TEST_F(RealCopies, EtcdMembersAgreeAndTheClientKeepsTheRules) {
    const Json replicas = expect_healthy("etcd", 9);
    EXPECT_EQ(replicas["compared"], Json({"n1", "n2", "n3"}));
    EXPECT_EQ(replicas["fingerprints"], Json::array({"hash", "revision"}));
}

TEST_F(RealCopies, RedisReplicasAgreeAndTheClientKeepsTheRules) {
    EXPECT_EQ(expect_healthy("redis", 9)["fingerprints"],
              Json::array({"digest of strings", "number of keys"}));
}

TEST_F(RealCopies, ZooKeeperServersAgreeAndTheClientKeepsTheRules) {
    EXPECT_EQ(expect_healthy("zookeeper", 9)["fingerprints"], Json::array({"digest", "number of znodes"}));
}

TEST_F(RealCopies, APostgresStandbyAgreesAndTheClientKeepsTheRules) {
    EXPECT_EQ(expect_healthy("postgres", 9)["fingerprints"], Json::array({"digest", "number of rows"}));
}

TEST_F(RealCopies, AScriptsMembersAgreeAndItKeepsTheRules) {
    EXPECT_EQ(expect_healthy("script", 9)["compared"], Json({"n1", "n2", "n3"}));
}

TEST_F(RealCopies, TheExamplePluginKeepsTheRules) {
    const FinishedRun ended =
        run(source_path("conf/plugin/Failover.xml"),
            {"plugins=" EXAMPLE_PLUGIN, "rounds=1", "http.port=-1", "external.tool=ClientConformanceTool"});
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_THAT(ended.result()["client_rules"]["kept"], Contains("the delete of an absent key fails"));
}

TEST_F(RealCopies, AScriptThatDeletesAbsentKeysBreaksARule) {
    const FinishedRun ended = run("script.xml", {"external.tool=ClientConformanceTool",
                                                 "script.validator=python3 redis-client.py --careless"});
    ASSERT_EQ(ended.status, 4) << ended;
    EXPECT_THAT(ended.out + ended.err, HasSubstr("the delete of an absent key fails: delete answered ok"));
}

// n1 is also the member that the final read asks.
TEST_F(RealCopies, TheFirstEtcdMemberIsNamedWhenItsValuesAreWrong) {
    expect_divergence("etcd.xml", {"var.damage=cut", "var.victim=n1"}, "n1 diverged from n2 and n3");
}

TEST_F(RealCopies, AScriptsFingerprintShowsOldKeysThatAReplicaLost) {
    expect_divergence("script.xml",
                      {"var.damage=old-keys", "script.validator=python3 redis-client.py --fingerprint"},
                      "n3 diverged from n1 and n2 in its fingerprint");
}

TEST_F(RealCopies, ADivergedMemberIsNamedWhenTheCheckerNeverSeesConvergence) {
    expect_divergence(
        "script.xml",
        {"var.damage=emptied", "recovery.timeout=1s",
         "script.checker=[ $(redis-cli -h n1 dbsize) -le $(($(redis-cli -h n3 dbsize) + 15)) ]"},
        "n3 diverged from n1 and n2");
}

TEST_F(RealCopies, TheSaboteursScriptCatchesADamagedRedisReplica) {
    Command command = shell_command("bash tests/bench/trust/saboteurs.sh 1 redis/changed");
    command.directory = source_path(".");
    command.environment["FAILOVER_BUILD"] = built_program("failover").parent_path().parent_path();
    const ProgramRun ended = run_program(command);
    EXPECT_EQ(ended.status, 0) << ended;
    EXPECT_THAT(ended.out, HasSubstr("redis/changed on n3: replica-diverged 1 times of 1"));
}

// A lab whose service does nothing, with a fault that leaves the file `hit`.
FinishedRun run_with_scripts(Workspace& workspace, const std::string& checker, const std::string& roles) {
    return workspace.run({"run", workspace.configure(R"(
            <property name="action.provider" value="FileActionProvider"/>
            <property name="rounds" value="1"/>
            <property name="http.port" value="-1"/>
            <cluster lab="true">
              <service name="idle" nodes="n1,n2"><start>sleep 600</start><ready>true</ready></service>
            </cluster>
            <action type="Script" target="n2" inject="touch hit" duration="500ms"/>)"),
                          "-D", "script.checker=" + checker, "-D", "script.roles=" + roles});
}

TEST(ScriptLooks, ACheckerThatSaysDivergedIsNotWaitedFor) {
    Workspace workspace;
    const FinishedRun ended = run_with_scripts(
        workspace, "[ ! -e hit ] || { echo diverged: n2 is at another revision; exit 1; }", "echo n1 leader");
    ASSERT_EQ(ended.status, 1) << ended;
    EXPECT_EQ(ended.result()["kind"], "replica-diverged");
    EXPECT_THAT(ended.out, HasSubstr("n2 is at another revision"));
}

TEST(ScriptLooks, RolesThatFailOnceAreNoElection) {
    Workspace workspace;
    const FinishedRun ended =
        run_with_scripts(workspace, "true",
                         "if [ -e hit ] && mkdir failed; then exit 1; fi; echo n1 leader; echo n2 follower");
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_TRUE(fs::exists(workspace / "failed"));
    EXPECT_FALSE(ended.journal("finished").at(0)["figures"].contains("new_leader_ms"));
    const std::vector<Json> looks = ended.events("members");
    for (const Json& look : looks) {
        EXPECT_TRUE(look.contains("unknown") || look["members"] == looks.front()["members"]) << look;
    }
}

}  // namespace
}  // namespace failover
