// Campaigns against real Kafka servers.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class KafkaLab : public testing::Test {
protected:
    FinishedRun run_file(const std::string& file, Strings arguments = {}) {
        arguments.insert(arguments.begin(), {"run", source_path(file), "--out", workspace / "run"});
        return {run_failover(arguments, 9min), workspace / "run"};
    }

    Workspace workspace;
};

TEST_F(KafkaLab, LeadersMoveAndDieWithoutALoss) {
    const FinishedRun run = run_file("conf/examples/kafka/Failover.xml");
    ASSERT_EQ(run.status, 0) << run;
    const std::vector<Json> tasks = run.journal("finished");
    const Json& moved = tasks.at(0)["actions"][0]["evidence"];
    EXPECT_NE(moved["broker_before"], moved["broker_after"]);
    EXPECT_THAT(tasks[0]["actions"][1]["evidence"]["partitions_moved"], Contains(0));

    const Json& figures = tasks.at(1)["figures"];
    EXPECT_GT(figures["new_leader_ms"], 1000);
    EXPECT_EQ(figures["rpo_ms"], 0);
    EXPECT_EQ(figures["replicas"]["fingerprints"].size(), 3);
    EXPECT_TRUE(std::ranges::any_of(figures["outages"], [](const Json& outage) {
        return outage["shard"] == "partition 0" && outage["duration_ms"] > 2000;
    })) << figures["outages"];
    EXPECT_GT(run.result()["external_data"]["audits"], 1);
}

TEST_F(KafkaLab, ABrokersStaleMetadataProvesNoElection) {
    const FinishedRun run = run_file("tests/extended/kafka/lagging-broker.xml");
    ASSERT_EQ(run.status, 0) << run;
    const Json actions = run.journal("finished").at(0)["actions"];
    EXPECT_THAT(actions.at(2)["evidence"]["partitions_moved"], Contains(0));
}

TEST_F(KafkaLab, AnIsolatedLeaderLosesWhatItAloneAcknowledged) {
    const FinishedRun run = run_file("conf/examples/kafka-acks-1/Failover.xml");
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "lost-message");
    const std::string history = run.journal("finished").at(0)["figures"]["history"];
    EXPECT_THAT(run_failover({"check", "--model", "log", "--allow-duplicates", run.dir / history}).out,
                HasSubstr("FAIL: lost message"));
}

TEST_F(KafkaLab, AClientLogsInWithAPasswordAndACertificateAndKeepsTheRules) {
    const ProgramRun made = run_program(
        {.argv = {"sh", "-c",
                  "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=n1 -addext subjectAltName=IP:10.77.0.1"
                  " -keyout key.pem -out cert.pem && cat key.pem cert.pem >both.pem && echo sesame >password"
                  " && chmod a+rX . *.pem"},
         .directory = workspace.path()});
    ASSERT_EQ(made.status, 0) << made;
    const FinishedRun run =
        run_file("tests/extended/kafka/secured.xml", {"-D", "var.keys=" + workspace.path().string()});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.result()["client_rules"]["kept"].size(), 1);
}

TEST(KafkaSettings, ThoseThatContradictEachOtherAreRefused) {
    const std::map<std::string, std::string> causes{
        {"kafka.acks=1", "set log.allow"},
        {"kafka.replicas=4", "more than the 3 nodes"},
        {"kafka.min.insync.replicas=4", "more than kafka.replicas"},
        {"kafka.topic.config=retention.ms=1", "follows from"},
        {"client.user=tester", "both a user and a password"},
        {"workload=register", "can run only log"}};
    for (const auto& [key, cause] : causes) {
        const ProgramRun run = run_failover({"validate", example_file("kafka"), "-D", key});
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace failover
