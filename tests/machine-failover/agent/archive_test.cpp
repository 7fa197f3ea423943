// The agent's portable archive, in a root that holds nothing else.
#include <fmt/core.h>
#include <unistd.h>

#include <tests/machine-failover/support/testbed.hpp>
#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class PortableAgent : public testing::Test {
protected:
    void SetUp() override {
        const CommandResult unpacked = node.shell(fmt::format(
            "set -e; mkdir -p {0}/agent {0}/proc {0}/dev; cd {0}; archive=$(echo "
            "{1}/machine-failover-{2}-*.tar.gz)\n"
            "tar -xzf $archive -C agent --strip-components=1 --no-same-owner; stat -c %s $archive",
            root.string(), shell_quote((built_program("").parent_path() / "../lib/failover").string()),
            FAILOVER_VERSION));
        ASSERT_TRUE(unpacked.ok()) << unpacked.describe();
        EXPECT_LT(std::stoi(unpacked.output), 15 << 20);
        write_file(root / "token", node.endpoint().token);
    }

    // `prefix` is a script that ends in the start of the agent's command.
    void serve(const std::string& prefix, const std::string& elements) {
        write_file(root / "agent.xml",
                   "<configuration><property name='listen' value='0.0.0.0:9982'/>"
                   "<property name='token.file' value='token'/><property name='state.dir' value='state'/>"
                   "<property name='listen.insecure' value='true'/>" +
                       elements + "</configuration>");
        agent.emplace(node.inside({.argv = {"unshare", "--mount", "sh", "-ec",
                                            prefix + " agent/bin/machine-failover serve --config agent.xml"},
                                   .directory = root,
                                   .errors = STDERR_FILENO}));
        ASSERT_TRUE(
            wait_for([&] { return node.shell("grep -q ':26FE 00000000:0000 0A' /proc/net/tcp").ok(); }, 30s));
    }

    Testbed bed{2};
    TestNode& node = bed[0];
    const fs::path root = node.dir / "root";
    std::optional<Subprocess> agent;
};

TEST_F(PortableAgent, AppliesAndHealsAProcessFaultAndANetworkFaultWithNothingElseThere) {
    const Subprocess service(node.inside({.argv = {"sh", "-c", ticker_script("db")}, .directory = node.dir}));
    ASSERT_TRUE(ticks(node, "db"));
    fs::copy_file(node.dir / "db.pid", root / "db.pid");
    serve("mount --rbind /proc proc; mount --rbind /dev dev; exec chroot .",
          "<service name='db' pidfile='db.pid'/>");

    EXPECT_TRUE(node.apply("a", "PauseProcess", {{"service", "db"}}).proven);
    EXPECT_TRUE(stands_still(node, "db"));
    node.agent().renew("a", 300ms);
    EXPECT_TRUE(ticks(node, "db"));

    const auto reaches = [&] { return bed[1].shell("ping -c 1 -W 1 " + node.address).ok(); };
    EXPECT_TRUE(node.apply("b", "Partition", {{"peers", bed[1].address}}).proven);
    EXPECT_FALSE(reaches());
    EXPECT_TRUE(node.agent().heal("b").proven);
    EXPECT_TRUE(reaches());
}

TEST_F(PortableAgent, HandsNoneOfItsLoadersSettingsToAService) {
    serve("exec",
          "<service name='db' clock.preload='false'><run>cat /proc/self/environ /proc/self/maps > seen; exec "
          "sleep "
          "600</run></service>");
    node.agent().start_service("db");
    ASSERT_TRUE(wait_for(
        [&] {
            return fs::exists(root / "seen") && read_file(root / "seen").find("[stack]") != std::string::npos;
        },
        30s));
    for (const char* const own : {"LD_LIBRARY_PATH", "LD_PRELOAD", "lib/portable"}) {
        EXPECT_THAT(read_file(root / "seen"), Not(HasSubstr(own)));
    }
}

}  // namespace
}  // namespace failover
