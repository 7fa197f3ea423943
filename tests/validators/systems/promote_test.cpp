// Promote off the lab, where what it changes outlives the campaign. The hosts are two loopback addresses.
#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/privileges.hpp>
#include <failover/base/proc.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

class PromoteOnHosts : public testing::Test {
protected:
    void SetUp() override {
        give_to_unprivileged(workspace.path());
        write_file(workspace / "password", "\xEF\xBB\xBF" + password + "\r\n");
        write_file(workspace / "plain", password);
        write_file(workspace / "token", "0123456789abcdef0123456789abcdef", 0600);
        sh("initdb -D n1 -U postgres --auth scram-sha-256 --pwfile plain --locale C --no-sync && "
           "echo \"synchronous_standby_names = '*'\" >> n1/postgresql.conf && "
           "echo 'host all all 127.0.0.0/8 scram-sha-256' >> n1/pg_hba.conf");
        serve(1);
        sh(fmt::format("pg_basebackup -h {} -D n2 -R --checkpoint fast --no-sync", address(1)));
        serve(2);
        write_file(workspace / "agent.xml", fmt::format(R"(<configuration>
            <property name="listen" value="{}:25433"/>
            <property name="token.file" value="token"/>
            <property name="state.dir" value="state"/>
            <service name="postgres" pidfile="n2/postmaster.pid" supervised="true"/></configuration>)",
                                                        address(2)));
        agent.emplace(Command{
            .argv = {built_program("machine-failover"), "serve", "--config", workspace / "agent.xml"}});
        workspace.configure(fmt::format(R"(
            <property name="system" value="postgres"/>
            <property name="client.password.file" value="password"/>
            <property name="client.timeout" value="2s"/>
            <property name="agent.token.file" value="token"/>
            <property name="heal.dir" value="owed"/>
            <property name="safety.max.nodes" value="1"/>
            <property name="action.provider" value="FileActionProvider"/>
            <action type="Promote" duration="5m"/>
            <cluster>
              <node name="n1" address="{0}" faults="false"/>
              <node name="n2" address="{1}" agent="http://{1}:25433"/>
              <service name="postgres" nodes="n1,n2" port="25432"/>
            </cluster>)",
                                        address(1), address(2)));
        ASSERT_TRUE(wait_for([&] { return run_failover({"heal", file}).status == 0; }, 30s));
    }

    // Each backend has a session of its own, so only its server can end it.
    void TearDown() override {
        for (Subprocess& server : servers) {
            server.signal(SIGQUIT);
            server.wait(30s);
        }
        if (agent) {
            agent->signal(SIGTERM);
            agent->wait(30s);
        }
    }

    static std::string address(int node) { return fmt::format("127.77.{}.{}", getpid() % 256, node); }

    Command as_postgres(const std::string& script) const {
        Command command = shell_command("PATH=/usr/lib/postgresql/15/bin:$PATH; " + script);
        command.directory = workspace.path();
        command.environment = {{"PGUSER", "postgres"}, {"PGPORT", "25432"}, {"PGPASSWORD", password}};
        command.unprivileged = true;
        return command;
    }

    std::string sh(const std::string& script) const {
        const CommandResult result = run_command(as_postgres(script), 60s);
        EXPECT_TRUE(result.ok()) << script << ' ' << result.describe();
        return std::string(trim(result.output));
    }

    void serve(int node) {
        servers.emplace_back(
            as_postgres(fmt::format("exec postgres -D n{} -h {} -k ''", node, address(node))));
        sh(fmt::format("until pg_isready -h {}; do sleep 0.05; done", address(node)));
    }

    // Whether n2 is a standby, and its synchronous_standby_names.
    bool n2_becomes(const std::string& state) const {
        const std::string query = "select pg_is_in_recovery(), current_setting('synchronous_standby_names')";
        return wait_for(
            [&] { return sh(fmt::format("psql -XAt -h {} -c \"{}\"", address(2), query)) == state; }, 60s, {},
            100ms);
    }

    const std::string password = "it's $(not) \"plain\"";
    Workspace workspace;
    const fs::path file = workspace / "Failover.xml";
    std::vector<Subprocess> servers;
    std::optional<Subprocess> agent;
};

TEST_F(PromoteOnHosts, NeedsConsentAndIsHealedAfterTheCampaignIsKilled) {
    const FinishedRun refused = workspace.run({"run", file});
    EXPECT_EQ(refused.status, 3) << refused;
    EXPECT_THAT(refused.out + refused.err, HasSubstr("safety.allow"));

    for (const bool rejoins : {false, true}) {
        const FinishedRun plan =
            workspace.run({"run", file, "--dry-run", "-D", "action.provider=PostgresActionProvider", "-D",
                           "policy=OneByOneActionPolicy", "-D", "safety.allow=Promote", "-D",
                           fmt::format("postgres.rejoins={}", rejoins)});
        ASSERT_EQ(plan.status, 0) << plan;
        EXPECT_EQ(read_file(plan.dir / "tasks.jsonl").find("Promote") != std::string::npos, rejoins);
    }

    const Subprocess campaign({.argv = {built_program("failover"), "run", file, "-D", "safety.allow=Promote",
                                        "-D", "http.port=-1", "--out", workspace / "killed"}});
    ASSERT_TRUE(n2_becomes("f|"));
    // The worker first, or it would heal.
    const Processes processes = process_tree(identify_process(campaign.pid()).value());
    std::for_each(processes.rbegin(), processes.rend(),
                  [](const ProcessId& one) { send_signal(one, SIGKILL); });
    EXPECT_THAT(read_file(fs::directory_iterator(workspace / "owed")->path()), Not(HasSubstr("$(not)")));

    const ProgramRun healed = run_failover({"heal", file});
    EXPECT_EQ(healed.status, 0) << healed;
    EXPECT_THAT(healed.out, HasSubstr("healed the suspension of synchronous replication on n2"));
    EXPECT_TRUE(n2_becomes("f|*"));
    EXPECT_TRUE(fs::is_empty(workspace / "owed"));
}

}  // namespace
}  // namespace failover
