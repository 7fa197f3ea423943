// The workloads list-append and bank, against Debian's PostgreSQL and etcd.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class Transactions : public testing::Test {
protected:
    FinishedRun run_example(const std::string& name, const Strings& keys = {}) {
        Strings arguments{"run", example_file(name)};
        for (const std::string& key : keys) {
            arguments.insert(arguments.end(), {"-D", key});
        }
        return workspace_.run(arguments);
    }

    static Json figures_of(const FinishedRun& run) { return run.journal("finished").at(0)["figures"]; }

    // The exit status of `failover check` on the task's history.
    static int check_status(const FinishedRun& run, Strings options) {
        options.insert(options.begin(), {"check", run.dir / figures_of(run)["history"].get<std::string>()});
        return run_failover(options).status;
    }

private:
    Workspace workspace_;
};

TEST_F(Transactions, PostgresStaysSerializableAcrossAFailover) {
    const FinishedRun run = run_example("postgres-transactions");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("transactions judged at serializable"));
    EXPECT_GE(figures_of(run)["longest_outage_ms_by_operation"]["write"], 1900);
    EXPECT_GT(figures_of(run)["replicas"]["keys"], 6);
    EXPECT_EQ(check_status(run, {"--model", "list-append", "--isolation", "serializable"}), 0);
}

TEST_F(Transactions, AnAsynchronousPostgresLosesThem) {
    const FinishedRun run = run_example("postgres-transactions", {"var.standby.names="});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_THAT(to_text(run.journal("finished").at(0)["findings"]), HasSubstr(R"("kind":"lost-element")"));
    EXPECT_GT(run.result()["lost_writes"], 10);
    EXPECT_GT(run.result()["rpo_ms"], 500);
}

TEST_F(Transactions, PostgresRepeatableReadAllowsWriteSkewAndNothingWorse) {
    const FinishedRun run = run_example("postgres-write-skew");
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "G2-item");
    EXPECT_GE(run.result()["witness"]["cycle"].size(), 2);
    EXPECT_EQ(figures_of(run)["strongest_isolation"], "snapshot-isolation");
    EXPECT_EQ(check_status(run, {"--model", "list-append", "--isolation", "snapshot-isolation"}), 0);
}

TEST_F(Transactions, PostgresReadCommittedChangesTheTotal) {
    const FinishedRun run = run_example("postgres-bank");
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.result()["kind"].get<std::string>(), testing::AnyOf("money-appeared", "money-vanished"));
    EXPECT_EQ(check_status(run, {"--model", "bank"}), 1);
}

TEST_F(Transactions, PostgresSnapshotIsolationKeepsTheTotal) {
    const FinishedRun run = run_example("postgres-bank", {"client.isolation=snapshot-isolation"});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(check_status(run, {"--model", "bank"}), 0);
}

TEST_F(Transactions, EtcdIsStrictlySerializableWhileItsLeaderIsCutOff) {
    const FinishedRun run = run_example("etcd-transactions");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("transactions judged at strict-serializable"));
    EXPECT_EQ(check_status(run, {"--model", "list-append"}), 0);
}

TEST_F(Transactions, SerializableEtcdReadsBreakOnlyRealTime) {
    const FinishedRun run = run_example("etcd-transactions", {"etcd.reads=serializable"});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "G-single-realtime");
    EXPECT_EQ(figures_of(run)["strongest_isolation"], "serializable");
}

TEST_F(Transactions, EtcdKeepsTheTotalWhileItsLeaderIsCutOff) {
    const FinishedRun run = run_example("etcd-transactions", {"workload=bank"});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(figures_of(run)["replicas"]["keys"], 8);
}

}  // namespace
}  // namespace failover
