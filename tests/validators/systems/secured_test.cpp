// Servers that demand a password and a client certificate.
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

const std::string secured_client = R"(
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="client.timeout" value="2s"/>
  <property name="client.password.file" value="password"/>
  <property name="client.tls.ca" value="cert.pem"/>
  <property name="client.tls.cert" value="cert.pem"/>
  <property name="client.tls.key" value="key.pem"/>
  <action type="KillProcess" duration="100ms"/>)";

const std::string secured_redis = R"(
  <property name="system" value="redis"/>
  <property name="client.user" value="tester"/>
  <cluster lab="true"><service name="redis" nodes="n1" port="6379">
    <file path="redis.conf">
      port 0
      tls-port 6379
      tls-cert-file ${conf.dir}/cert.pem
      tls-key-file ${conf.dir}/key.pem
      tls-ca-cert-file ${conf.dir}/cert.pem
      user default off
      user tester on >sesame ~* +@all
      protected-mode no
      appendonly yes
    </file>
    <start>redis-server redis.conf</start>
  </service></cluster>)";

const std::string secured_etcd = R"(
  <property name="system" value="etcd"/>
  <property name="client.user" value="root"/>
  <cluster lab="true"><service name="etcd" nodes="n1" port="2379">
    <start>
      etcd --listen-client-urls https://${node.address}:2379 --advertise-client-urls https://${node.address}:2379 \
        --cert-file ${conf.dir}/cert.pem --key-file ${conf.dir}/key.pem --trusted-ca-file ${conf.dir}/cert.pem --bcrypt-cost 4
    </start>
    <ready>
      export ETCDCTL_ENDPOINTS=https://${node.address}:2379 ETCDCTL_CACERT=${conf.dir}/cert.pem
      export ETCDCTL_CERT=${conf.dir}/cert.pem ETCDCTL_KEY=${conf.dir}/key.pem
      etcdctl user add root:sesame; etcdctl auth enable
    </ready>
  </service></cluster>)";

// The user is no superuser, and may only make a table.
const std::string secured_postgres = R"(
  <property name="system" value="postgres"/>
  <property name="client.user" value="tester"/>
  <property name="var.bin" value="/usr/lib/postgresql/15/bin"/>
  <cluster lab="true"><service name="postgres" nodes="n1" port="5432">
    <init>
      ${var.bin}/initdb -D data -U postgres --locale C --no-sync
      install -m 600 ${conf.dir}/key.pem data/server.key
      cp ${conf.dir}/cert.pem data/server.crt
      echo 'hostssl all all all scram-sha-256 clientcert=verify-ca' > data/pg_hba.conf
      echo "create user tester password 'sesame'; grant create on schema public to tester" |
        ${var.bin}/postgres --single -D data postgres
    </init>
    <start>${var.bin}/postgres -D data -h '*' -k '' -c ssl=on -c ssl_ca_file=server.crt</start>
  </service></cluster>)";

const std::map<std::string, std::string> secured_systems{
    {"etcd", secured_etcd}, {"redis", secured_redis}, {"postgres", secured_postgres}};

void make_certificate(const Workspace& workspace, const std::string& prefix) {
    const CommandResult made = run_command(
        {.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                  "-subj", "/O=" + prefix + "lab", "-addext", "subjectAltName=IP:10.77.0.1", "-keyout",
                  prefix + "key.pem", "-out", prefix + "cert.pem"},
         .directory = workspace.path()},
        30s);
    ASSERT_TRUE(made.ok()) << made.describe();
}

class SecuredSystem : public testing::TestWithParam<std::string> {};

TEST_P(SecuredSystem, PassesWithTheRightCredentialsAndNamesTheWrongOnes) {
    Workspace workspace;
    make_certificate(workspace, "");
    make_certificate(workspace, "other-");
    write_file(workspace / "password", "sesame\r\n");
    write_file(workspace / "wrong", "barley");
    const fs::path file = workspace.configure(secured_client + secured_systems.at(GetParam()));
    const FinishedRun run = workspace.run({"run", file});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_EQ(run_command({.argv = {"grep", "-r", "PRIVATE KEY", run.dir}}, 30s).status, 1);

    const std::map<std::string, std::string> causes{
        {"client.password.file=" + (workspace / "wrong").string(),
         GetParam() == "postgres" ? "password authentication failed" : "cannot log in"},
        {"client.tls.ca=" + (workspace / "other-cert.pem").string(), "certificate"}};
    for (const auto& [mistake, cause] : causes) {
        const FinishedRun refused = workspace.run({"run", file, "-D", mistake, "-D", "start.timeout=10s"});
        EXPECT_EQ(refused.status, 2) << refused;
        EXPECT_THAT(refused.out, HasSubstr(cause));
    }
}

INSTANTIATE_TEST_SUITE_P(Systems, SecuredSystem, testing::Values("etcd", "redis", "postgres"),
                         [](const auto& each) { return each.param; });

TEST(SecuredPostgres, IsReachedWithoutAnAuthorityAsLibpqWouldReachIt) {
    Workspace workspace;
    make_certificate(workspace, "");
    write_file(workspace / "password", "sesame");
    std::string server = secured_postgres;
    server.erase(server.find(" clientcert=verify-ca"), std::string_view(" clientcert=verify-ca").size());
    write_file(workspace / "db.keytab", "\x05\x02 keys");
    server.insert(server.find("<init>") + std::string_view("<init>").size(), "test -e ${conf.dir}/db.keytab");
    const fs::path file = workspace.configure(secured_client + server);
    Strings arguments{"run", file, "-D", "client.tls.ca=", "-D", "client.tls.cert=", "-D", "client.tls.key="};
    const FinishedRun run = workspace.run(arguments);
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_EQ(run_command({.argv = {"find", run.dir, "-name", "*.keytab"}}, 30s).output, "");

    arguments.insert(arguments.end(), {"-D", "postgres.sslmode=disable", "-D", "start.timeout=10s"});
    EXPECT_THAT(workspace.run(arguments).out, HasSubstr("no encryption"));
}

}  // namespace
}  // namespace failover
