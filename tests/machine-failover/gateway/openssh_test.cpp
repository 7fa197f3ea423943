#include <fmt/core.h>

#include "ssh_fixture.hpp"

namespace failover {
namespace {

std::ptrdiff_t logins_to(const TestNode& node) {
    return std::ranges::count_if(split(read_file(node.dir / "sshd.log"), '\n'),
                                 [](const std::string& line) { return line.starts_with("Accepted"); });
}

TEST_F(SshGateway, OpenSshTakesRsaAndCertificatesFromAHardenedHostAndLogsInOnce) {
    fleet.shell(
        "for name in rsa ca host; do ssh-keygen -q -N '' -t rsa -b 2048 -f $name; done\n"
        "ssh-keygen -q -s ca -I tester -n admin rsa.pub; ssh-keygen -q -s ca -I n1 -h -n 10.77.0.1 host.pub\n"
        "sed -i 's/$/\r/' rsa");
    start_host(
        fmt::format("Ciphers chacha20-poly1305@openssh.com\nMACs hmac-sha2-512-etm@openssh.com\n"
                    "TrustedUserCAKeys {0}/ca.pub\nHostKey {0}/host\nHostCertificate {0}/host-cert.pub",
                    fleet.dir().string()));
    fleet.shell("echo '@cert-authority *' $(cat ca.pub) > known_hosts");
    start_gateway(property("ssh.key", "rsa"));
    for (int request = 0; request < 5; ++request) {
        EXPECT_EQ(status_error(), "no error");
    }
    EXPECT_EQ(logins_to(host), 1);

    fs::remove(fleet.dir() / "rsa-cert.pub");
    start_gateway(property("ssh.key", "rsa"));
    EXPECT_THAT(status_error(), HasSubstr("authorized_keys"));
    start_gateway(property("ssh.key", "missing"));
    EXPECT_THAT(status_error(), HasSubstr("No such file"));
}

TEST_F(SshGateway, OpenSshChecksTheHostsKeyWhateverTheUsersConfigurationSays) {
    start_host();
    write_file(fleet.dir() / "config", "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n");
    start_gateway(property("ssh.config", "config") + property("ssh.known.hosts", ""));
    EXPECT_THAT(status_error(), HasSubstr("the host is not in known_hosts"));
    EXPECT_EQ(logins_to(host), 0);
}

class CopiedAgent : public SshGateway {
protected:
    // Puts a script in the place of one of the host's programs.
    void replace(const std::string& program, const std::string& script) const {
        fs::remove(host.dir / "bin" / program);
        write_file(host.dir / "bin" / program, "#!/bin/sh\n" + script + '\n', 0755);
    }

    std::string error_without_agent(const std::string& elements = {}, const std::string& user = "admin") {
        fs::remove(host.dir / "bin/machine-failover");
        start_gateway(elements, user);
        return status_error();
    }
};

TEST_F(CopiedAgent, TakesThePlaceOfAnotherVersion) {
    start_host();
    replace("machine-failover", "echo machine-failover 0.1.0");
    start_gateway();
    EXPECT_EQ(n1.status().version, FAILOVER_VERSION);
}

TEST_F(CopiedAgent, IsNotForcedOnAHostWhoseSudoAllowsOnlyItsOwn) {
    start_host();
    replace("machine-failover",
            fmt::format(R"([ "$1" = --version ] && echo machine-failover 0.1.0 || exec {} "$@")",
                        shell_quote(built_program("machine-failover").string())));
    start_gateway(property("ssh.sudo", "true"), "deploy");
    EXPECT_EQ(status_error(), "no error");
    EXPECT_THAT(error_without_agent(property("ssh.sudo", "true"), "deploy"),
                HasSubstr("copying needs sudo for `sh`"));
}

TEST_F(CopiedAgent, NamesAnotherArchitectureAndAnArchiveThatArrivesChanged) {
    start_host();
    replace("uname", "echo s390x");
    EXPECT_THAT(error_without_agent(), HasSubstr("the host's architecture is s390x"));

    fs::remove(host.dir / "bin/uname");
    replace("cat", "/bin/cat | head -c 100000");
    EXPECT_THAT(error_without_agent(), HasSubstr("arrived with another digest"));
    EXPECT_TRUE(fs::is_empty(host.dir / "lib/machine-failover/copies"));
}

TEST_F(CopiedAgent, NamesAFolderThatIsMountedNoexecOrBelongsToAnother) {
    fleet.shell("mkdir locked foreign; mount -t tmpfs -o noexec none locked; chown 4242 foreign");
    start_host();
    EXPECT_THAT(error_without_agent(property("remote.state.dir", fleet.dir() / "locked")),
                HasSubstr("locked/copies is mounted noexec"));
    EXPECT_THAT(error_without_agent(property("remote.state.dir", fleet.dir() / "foreign")),
                HasSubstr("belongs to another user"));
    fleet.shell("umount --lazy locked");
}

}  // namespace
}  // namespace failover
