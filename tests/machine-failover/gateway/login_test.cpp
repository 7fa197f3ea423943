#include <fmt/core.h>

#include <machine-failover/gateway/known_hosts.hpp>

#include "ssh_fixture.hpp"

namespace failover {
namespace {

TEST(KnownHostsFile, ListsHostsWhoseNamesAreShort) {
    const TempDir dir;
    const std::string key =
        " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFQZn+zvSMyQjeLvwUgz0qff3J/Uu86sWNJV89q/QqtE\n";
    write_file(dir / "known_hosts", "a" + key + "n1" + key + "db1" + key + "#b" + key);
    const std::unique_ptr<LIBSSH2_SESSION, int (*)(LIBSSH2_SESSION*)> session(libssh2_session_init(),
                                                                              libssh2_session_free);
    const auto algorithms_for = [&](const std::string& host) {
        return KnownHosts(session.get(), dir / "known_hosts", {.host = host, .port = 22}).algorithms();
    };
    for (const char* const host : {"a", "n1", "db1"}) {
        EXPECT_EQ(algorithms_for(host), "ssh-ed25519") << host;
    }
    EXPECT_THROW(algorithms_for("n2"), std::runtime_error);
    EXPECT_THROW(algorithms_for("b"), std::runtime_error);
}

class EachSshClient : public SshGateway, public testing::WithParamInterface<std::string> {
protected:
    const std::string client = property("ssh.client", GetParam());
};

INSTANTIATE_TEST_SUITE_P(Ssh, EachSshClient, testing::Values("openssh", "libssh2"),
                         [](const auto& each) { return each.param; });

TEST_P(EachSshClient, AcceptsOnlyAKnownHost) {
    start_host();
    const auto error_with = [&](const std::string& script) {
        fleet.shell("host='[10.77.0.1]:2222'; {\n" + script + "\n} > known_hosts");
        start_gateway(client);
        return status_error();
    };
    EXPECT_THAT(error_with("echo other $(cat n1/ed25519.pub)"), HasSubstr("the host is not in"));
    EXPECT_THAT(error_with("echo \"$host\" $(cat key.pub)"), HasSubstr("the host's key is not the one in"));
    EXPECT_THAT(
        error_with("for name in \"$host\" '@revoked *'; do echo \"$name\" $(cat n1/ed25519.pub); done"),
        HasSubstr("the host's key is revoked"));
    EXPECT_THAT(read_file(host.dir / "sshd.log"), Not(HasSubstr("Accepted")));

    EXPECT_EQ(error_with("echo \"$host\" $(cat n1/ecdsa.pub)"), "no error");
    EXPECT_EQ(error_with("echo '# hashed'; echo garbled; ssh-keyscan -H -p 2222 10.77.0.1"), "no error");
    EXPECT_EQ(error_with(R"sh(printf '\357\273\277%s\t%s \r\n' "$host" "$(cat n1/ed25519.pub)")sh"),
              "no error");
}

TEST_P(EachSshClient, TakesAKeyThatOthersMayRead) {
    start_host();
    fleet.shell("chmod 644 key");
    start_gateway(client);
    EXPECT_EQ(status_error(), "no error");
}

TEST_P(EachSshClient, GivesUpOnASilentHostAtTheLoginTimeout) {
    start_host();
    host.shell(
        "nft add table inet mute; nft add chain inet mute in '{ type filter hook input priority 0; policy "
        "drop; }'");
    start_gateway(client + property("ssh.login.timeout", "1s"));
    const Instant began = Clock::now();
    EXPECT_THAT(status_error(), HasSubstr("timed out"));
    EXPECT_LT(since(began), 9s);
}

TEST_F(SshGateway, Libssh2SaysWhyAKeyIsRefused) {
    fleet.shell(
        "ssh-keygen -q -N '' -t rsa -b 2048 -f rsa; ssh-keygen -q -N '' -t ed25519 -f stranger\n"
        "ssh-keygen -q -N secret -a 1 -t ed25519 -f locked");
    start_host("HostKey " + (fleet.dir() / "rsa").string());
    fleet.shell("cat rsa.pub locked.pub >> authorized_keys");
    const auto error_with = [&](const std::string& key) {
        start_gateway(property("ssh.key", key) + property("ssh.client", "libssh2"));
        return status_error();
    };
    EXPECT_THAT(error_with("rsa"), HasSubstr("RSA only with SHA-1"));
    EXPECT_THAT(error_with("stranger"), HasSubstr("authorized_keys"));
    EXPECT_THAT(error_with("locked"), HasSubstr("passphrase"));
    EXPECT_THAT(error_with("key.pub"), HasSubstr("must be a private key"));
    EXPECT_THAT(error_with("missing"), HasSubstr("No such file"));

    fleet.shell("echo '[10.77.0.1]:2222' $(cat rsa.pub) > known_hosts");
    EXPECT_THAT(error_with("key"), HasSubstr("has only an RSA key for this host"));
}

TEST_F(SshGateway, Libssh2AsksSshAgentWhenItHasNoKey) {
    start_host();
    start_gateway(property("ssh.key", "") + property("ssh.client", "libssh2"));
    EXPECT_THAT(status_error(), HasSubstr("no ssh-agent answers"));

    const fs::path socket = fleet.dir() / "ssh-agent.socket";
    fleet.launch("ssh-agent", {.argv = {"ssh-agent", "-D", "-a", socket}});
    ASSERT_TRUE(wait_for([&] { return read_file(fleet.dir() / "ssh-agent.log").ends_with('\n'); }, 30s));
    EXPECT_THAT(status_error(), HasSubstr("ssh-agent holds no key"));

    const std::string add = fmt::format("SSH_AUTH_SOCK={} ssh-add ", socket.string());
    fleet.shell("ssh-keygen -q -N '' -t rsa -b 2048 -f rsa; cat rsa.pub >> authorized_keys; " + add + "rsa");
    EXPECT_THAT(status_error(), HasSubstr("RSA only with SHA-1"));
    fleet.shell(add + "key");
    EXPECT_EQ(status_error(), "no error");
}

TEST_P(EachSshClient, UsesSudoWhenAsked) {
    start_host();
    start_gateway(client + property("ssh.sudo", "true"), "deploy");
    EXPECT_TRUE(pause("a").proven);
    EXPECT_TRUE(stands_still(host, "db"));
    n1.renew("a", 300ms);
    EXPECT_TRUE(ticks(host, "db")) << "the watchdog outlives sudo";

    start_gateway(client + property("ssh.sudo", "true") + property("remote.program", "/usr/bin/true"),
                  "deploy");
    EXPECT_THAT(status_error(), HasSubstr("sudo asks for a password"));
}

TEST_F(SshGateway, SaysThatTheProgramIsNotInstalled) {
    start_host();
    fs::rename(host.dir / "bin/machine-failover", host.dir / "an odd place");
    start_gateway(property("remote.copy", "false"));
    EXPECT_THAT(status_error(),
                HasSubstr("ssh admin@10.77.0.1:2222: machine-failover is not installed on the host"));
    start_gateway(property("remote.program", host.dir / "an odd place"));
    EXPECT_EQ(status_error(), "no error");
}

TEST_F(SshGateway, IgnoresWhatALoginScriptPrints) {
    start_host("ForceCommand printf 'Welcome {'; echo warning >&2; eval \"$SSH_ORIGINAL_COMMAND\"; echo bye");
    start_gateway();
    EXPECT_EQ(n1.status().node, "n1");
}

TEST_P(EachSshClient, SaysThatNothingListens) {
    fleet.shell("ssh-keygen -q -N '' -t ed25519 -f key");
    start_gateway(client);
    EXPECT_THAT(status_error(), HasSubstr("cannot connect: Connection refused"));
    const ProgramRun heal = run_program(
        {.argv = {built_program("machine-failover"), "heal", "--config", fleet.dir() / "gateway.xml"}});
    EXPECT_EQ(heal.status, 4) << heal;
}

TEST_P(EachSshClient, CopiesTheAgentOnceHealsFromItAndRemovesIt) {
    start_host();
    fs::remove(host.dir / "bin/machine-failover");
    const fs::path copies = host.dir / "lib/machine-failover/copies";
    start_gateway(client);
    ASSERT_TRUE(pause("a").proven);
    EXPECT_TRUE(stands_still(host, "db"));
    EXPECT_THAT(error_of([&] { n1.call("DELETE", "/copies", {}, {}); }), HasSubstr("a fault is in force"));
    n1.renew("a", 300ms);
    kill_gateway();
    EXPECT_TRUE(ticks(host, "db")) << "the copy's watchdog heals";

    const auto made = fs::last_write_time(copies);
    start_gateway(client);
    EXPECT_TRUE(n1.heal("a").proven);
    EXPECT_EQ(fs::last_write_time(copies), made);
    fs::remove_all(copies);
    EXPECT_EQ(status_error(), "no error") << "a copy that has vanished is made again";

    EXPECT_EQ(n1.call("DELETE", "/copies", {}, {}).at("removed"), true);
    EXPECT_FALSE(fs::exists(copies));
}

}  // namespace
}  // namespace failover
