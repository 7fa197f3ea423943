// Real Patroni, which orphans PostgreSQL on purpose.
#include <fmt/core.h>

#include <failover/base/privileges.hpp>
#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

constexpr const char* patroni_settings = R"(
scope: test
name: n1
restapi: {listen: "127.0.0.1:8008", connect_address: "10.77.0.1:8008"}
etcd: {host: "127.0.0.1:2379"}
bootstrap: {dcs: {ttl: 60, loop_wait: 1, retry_timeout: 20}, initdb: [no-sync]}
postgresql:
  listen: 127.0.0.1:5432
  connect_address: 10.77.0.1:5432
  data_dir: data
  bin_dir: /usr/lib/postgresql/15/bin
  pgpass: pgpass
  parameters: {unix_socket_directories: "", shared_buffers: 16MB}
  authentication: {superuser: {username: postgres}, replication: {username: replicator, password: x}}
)";

TEST(Patroni, ProcessFaultsHitPostgreSQLOrAreNotProven) {
    Testbed bed;
    TestNode& node = bed[0];
    const fs::path dir = node.dir / "pg";
    fs::create_directory(dir);
    give_to_unprivileged(dir);
    write_file(dir / "patroni.yml", patroni_settings);
    // `by-pidfile` is the same Patroni as a user might declare it, which leaves PostgreSQL out.
    node.start_agent(R"(
        <service name="etcd" port="2379"><run>exec etcd --data-dir etcd --enable-v2</run></service>
        <service name="db" port="5432" dir="pg" unprivileged="true">
          <run>echo $$ > patroni.pid; exec patroni patroni.yml</run></service>
        <service name="by-pidfile" port="5432" pidfile="pg/patroni.pid"/>)");
    const auto start_and_await_postmaster = [&] {
        node.agent().start_service("db");
        const auto is_primary = [&] {
            return node
                .shell("/usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -U postgres -c 'create temp table t ()'")
                .ok();
        };
        EXPECT_TRUE(wait_for(is_primary, 120s, {}, 200ms))
            << tail_file(node.dir / "state/services/db.log", 20);
        return identify_process(std::stoi(read_file(dir / "data/postmaster.pid"))).value();
    };
    node.agent().start_service("etcd");
    ASSERT_TRUE(wait_for([&] { return node.service("etcd").listening == true; }, 60s));
    ProcessId postmaster = start_and_await_postmaster();
    ASSERT_FALSE(
        contains(process_tree(identify_process(node.service("db").pid.value()).value()), postmaster));

    const Proof missed = node.apply("missed", "PauseProcess", {{"service", "by-pidfile"}});
    EXPECT_FALSE(missed.proven);
    EXPECT_THAT(missed.evidence.value("reason", ""), HasSubstr(fmt::format("{} (postgres)", postmaster.pid)));
    node.agent().heal("missed");

    EXPECT_TRUE(node.apply("pause", "PauseProcess", {{"service", "db"}}).proven);
    EXPECT_TRUE(is_stopped(postmaster));
    node.agent().heal("pause");
    for (const char* type : {"KillProcess", "StopProcess"}) {
        postmaster = start_and_await_postmaster();
        const Proof proof = node.apply(type, type, {{"service", "db"}});
        EXPECT_TRUE(proof.proven) << proof;
        EXPECT_FALSE(is_alive(postmaster)) << type;
        EXPECT_EQ(node.service("db").listening, false);
        EXPECT_TRUE(node.agent().heal(type).proven);
    }
}

}  // namespace
}  // namespace failover
